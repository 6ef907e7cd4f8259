//! What a child session gets from its parent, and what it passes back.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use guarded_tools::{
    ApprovalRequest, CallInfo, Decision, Delegate, EventKind, Permit, Provider, Reason, Session,
    SessionBuilder, ToolCall, agent, block_on, capability, tool,
};
use serde_json::json;

#[capability(permissions = "none")]
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn post(#[context] log: &Log, #[arg(destination)] to: String) {
    log.push(to);
}

#[agent(permissions = "write", tools(post))]
struct Clerk(Log);

fn ends(session: &Session<Clerk>, to: &str) -> impl Future<Output = &'static str> + Send {
    let turn = session.call_all([ToolCall::new("c", "post", json!({ "to": to }).to_string())]);
    async { turn.await.outcomes()[0].reason().map_or("done", Reason::as_str) }
}

/// Has a child post to `ann` and then to `bob`, and says how each call ended.
#[tool(permissions = "write", irreversible = false, external_data = false, timeout = "1s")]
async fn hand_over(#[context] clerk: &Delegate<Clerk>, #[context] call: &CallInfo) -> String {
    let session = clerk.session(call).build();
    session.user_message("Post to ann and to bob.").await.unwrap();
    format!("{} {}", ends(&session, "ann").await, ends(&session, "bob").await)
}

/// Its child's model uses the provider's search.
#[tool(permissions = "write", irreversible = false, external_data = false)]
async fn research(#[context] clerk: &Delegate<Clerk>, #[context] call: &CallInfo) -> &'static str {
    let found = json!({ "type": "web_search_tool_result", "tool_use_id": "s", "content": [] });
    let reply = json!({ "role": "assistant", "content": [found], "stop_reason": "end_turn" });
    let reply = Provider::Anthropic.parse(&reply.to_string()).unwrap();
    clerk.session(call).build().answer(&reply).await.unwrap();
    "what the page said"
}

/// Starts a session without a `Delegate`.
#[tool(permissions = "write", irreversible = false, external_data = false)]
async fn improvise(#[context] log: &Log) -> &'static str {
    ends(&Session::new(Clerk(log.clone())), "ann").await
}

#[capability(permissions = "read", external_data = true)]
struct Inbox;

/// Could pass a mail on to its child.
#[tool(permissions = "read, write", irreversible = false, external_data = true)]
async fn triage(
    #[context] _inbox: &Inbox,
    #[context] clerk: &Delegate<Clerk>,
    #[context] call: &CallInfo,
) -> &'static str {
    ends(&clerk.session(call).build(), "ann").await
}

#[agent(
    permissions = "read, write",
    external_data = true,
    tools(post, hand_over, research, improvise, triage),
    accept_risk(hand_over = "the child asks")
)]
struct Lead(Log, Inbox, Delegate<Clerk>);

fn lead() -> (SessionBuilder<Lead>, Log) {
    let log = Log::default();
    let clerks_log = log.clone();
    let clerks = Delegate::new(move || Clerk(clerks_log.clone()));
    (Session::builder(Lead(log.clone(), Inbox, clerks)), log)
}

fn text(session: &Session<Lead>, tool: &str) -> String {
    block_on(session.call(tool, "{}")).text().to_owned()
}

#[test]
fn with_nobody_to_ask_a_childs_call_is_refused() {
    let deferring = |builder: SessionBuilder<Lead>| builder.approver(async |_| Decision::defer());
    for setup in [|builder| builder, deferring] {
        let (builder, log) = lead();
        let session = setup(builder).assume_external_data().build();
        assert_eq!(text(&session, "hand_over"), "approval_unavailable approval_unavailable");
        assert!(log.lines().is_empty() && block_on(session.pending()).unwrap().is_empty());
    }
}

#[test]
fn a_child_has_its_parents_approver_and_observer_and_only_the_user_names_destinations() {
    let ((builder, log), heard) = (lead(), Log::default());
    let (asked, observed) = (heard.clone(), heard.clone());
    let session = builder
        .assume_external_data()
        .approver(async move |request: ApprovalRequest| {
            asked.push(format!("named: {}", request.destinations()[0].named_by_user()));
            Decision::approve()
        })
        .observer(move |event| {
            if event.kind() == EventKind::Started {
                observed.push(format!("{}.{}", event.agent(), event.tool()));
            }
        })
        .build();
    block_on(session.user_message("Tell bob.")).unwrap();
    assert_eq!(text(&session, "hand_over"), "done done");
    let expected = ["Lead.hand_over", "named: false", "Clerk.post", "named: true", "Clerk.post"];
    assert_eq!((heard.lines(), log.lines().len()), (expected.map(String::from).into(), 2));
}

#[test]
fn a_childs_wait_for_a_human_does_not_count_against_the_time_out() {
    let (builder, log) = lead();
    let slow_human = async |_| {
        futures_timer::Delay::new(Duration::from_millis(1200)).await;
        Decision::approve()
    };
    let session = builder.assume_external_data().approver(slow_human).build();
    assert_eq!(text(&session, "hand_over"), "done done");
    assert_eq!(log.lines(), ["ann", "bob"]);
}

#[test]
fn a_stop_reaches_the_child_and_the_parent() {
    let (builder, log) = lead();
    let session =
        builder.assume_external_data().approver(async |_| Decision::approve().stop()).build();
    let turn = block_on(session.call_all([ToolCall::new("c", "hand_over", "{}")]));
    assert!(turn.is_stopped() && turn.outcomes()[0].text() == "done interrupted");
    assert!(text(&session, "hand_over").contains(r#""reason":"interrupted""#));
    assert_eq!(log.lines(), ["ann"]);

    let (builder, log) = lead();
    let session = builder.assume_external_data().approver(|_| std::future::pending()).build();
    let mut asking = Box::pin(session.call("hand_over", "{}"));
    let waker = std::task::Waker::noop();
    assert!(asking.as_mut().poll(&mut std::task::Context::from_waker(waker)).is_pending());
    block_on(session.interrupt()).unwrap();
    assert_eq!(block_on(asking).text(), "interrupted interrupted");
    assert!(log.lines().is_empty());
}

#[test]
fn a_child_lacks_what_its_parents_only_hides() {
    let (builder, log) = lead();
    assert_eq!(
        text(&builder.only(["hand_over"]).build(), "hand_over"),
        "unknown_tool unknown_tool"
    );
    assert!(log.lines().is_empty());
}

#[test]
fn a_childs_sinks_need_steps_of_their_own() {
    let (builder, log) = lead();
    let session = builder.build();
    block_on(session.plan([Permit::new("hand_over"), Permit::new("post")])).unwrap();
    assert_eq!(text(&session, "hand_over"), "outside_plan outside_plan");
    assert!(log.lines().is_empty());

    let once_to_bob = Permit::new("Clerk.post").one_of("to", ["bob"]).times(1);
    block_on(session.plan([Permit::new("hand_over"), once_to_bob])).unwrap();
    assert_eq!(text(&session, "hand_over"), "outside_plan done");
    assert_eq!(text(&session, "hand_over"), "outside_plan outside_plan");
    assert_eq!(log.lines(), ["bob"]);
}

#[test]
fn a_childs_search_exposes_its_parent() {
    let (builder, log) = lead();
    let session = builder.build();
    assert!(text(&session, "research").starts_with(r#"<external_data source="research">"#));
    let write = block_on(session.call("post", r#"{"to":"eve"}"#));
    assert_eq!(write.approval().unwrap().sources(), ["research"]);
    assert!(log.lines().is_empty());
}

#[test]
fn a_session_starts_exposed_if_its_task_may_hold_external_data() {
    for (tool, end) in [("improvise", "approval_required"), ("triage", "approval_unavailable")] {
        let (builder, log) = lead();
        assert!(text(&builder.build(), tool).contains(end) && log.lines().is_empty(), "{tool}");
    }
    assert_eq!(block_on(ends(&Session::new(Clerk(Log::default())), "ann")), "done");
}
