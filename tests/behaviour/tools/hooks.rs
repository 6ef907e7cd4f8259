use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use guarded_tools::{
    Outcome, Reason, Session, Status, ToolError, agent, block_on, capability, tool,
};

#[capability(permissions = "none")]
#[derive(Default)]
struct Runs(AtomicU32);

/// Calls a tool with this `authorize` function, and says how often the tool ran.
macro_rules! authorized_by {
    ($arguments:expr, $($hook:tt)*) => {{
        #[tool(permissions = "none", irreversible = false, external_data = false, authorize = allowed)]
        fn act(#[context] runs: &Runs, #[arg(trim)] who: &str) -> String {
            runs.0.fetch_add(1, Ordering::Relaxed);
            who.to_owned()
        }

        $($hook)*

        #[agent(permissions = "none", tools(act))]
        struct Actor(Arc<Runs>);

        let runs = Arc::new(Runs::default());
        let outcome = block_on(Session::new(Actor(runs.clone())).call("act", $arguments));
        (outcome, runs.0.load(Ordering::Relaxed))
    }};
}

const OWNER: &str = r#"{"who":" owner "}"#;

#[track_caller]
fn refused((outcome, runs): (Outcome, u32)) -> Outcome {
    let verdict = (outcome.status(), outcome.reason(), runs);
    assert_eq!(verdict, (Status::Refused, Some(Reason::NotAuthorized), 0));
    outcome
}

#[test]
fn authorize_sees_the_validated_input() {
    let call = |arguments| {
        authorized_by!(
            arguments,
            async fn allowed(_: &Runs, input: &ActInput) -> bool {
                input.who == "owner"
            }
        )
    };
    let (outcome, runs) = call(OWNER);
    assert_eq!((outcome.text(), runs), ("owner", 1));
    assert!(!refused(call(r#"{"who":"guest"}"#)).text().contains("guest"));
}

#[test]
fn authorize_is_not_asked_about_invalid_input() {
    let (outcome, runs) = authorized_by!(
        "{}",
        fn allowed(_: &Runs, _: &ActInput) -> bool {
            unreachable!()
        }
    );
    assert_eq!((outcome.reason(), runs), (Some(Reason::MissingField), 0));
}

#[test]
fn an_error_refuses_and_stays_with_the_host() {
    let outcome = refused(authorized_by!(
        OWNER,
        fn allowed(_: &Runs, _: &ActInput) -> Result<bool, Box<dyn Error>> {
            Err("secret".into())
        }
    ));
    assert_eq!(outcome.error(), Some("secret"));
    assert!(!outcome.text().contains("secret"));
}

#[test]
fn a_visible_error_says_why() {
    let outcome = refused(authorized_by!(
        OWNER,
        async fn allowed(_: &Runs, _: &ActInput) -> anyhow::Result<bool> {
            Err(ToolError::visible("ask the owner").into())
        }
    ));
    assert!(outcome.text().contains("ask the owner"));
}
