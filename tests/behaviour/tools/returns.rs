use std::borrow::Cow;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::error::Error;
use std::{fmt, io};

use anyhow::Context;
use guarded_tools::{Media, Outcome, Reason, Session, Status, ToolError, agent, block_on, tool};
use serde_json::{Value, json};

/// Calls a sync and an async tool that return `$value`.
macro_rules! returning {
    ($type:ty, $value:expr) => {{
        #[tool(permissions = "none", irreversible = false, external_data = false)]
        fn now() -> $type {
            $value
        }

        #[tool(permissions = "none", irreversible = false, external_data = false)]
        async fn later() -> $type {
            $value
        }

        #[agent(permissions = "none", tools(now, later))]
        struct Both;

        let [now, later] = ["now", "later"].map(|name| block_on(Session::new(Both).call(name, "")));
        assert_eq!((now.text(), now.error()), (later.text(), later.error()));
        now
    }};
}

#[derive(Debug, thiserror::Error)]
enum AppError {
    #[error("secret")]
    Wraps(#[source] ToolError),
    #[error(transparent)]
    Is(ToolError),
}

struct OnlyDisplays;

impl fmt::Display for OnlyDisplays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("secret")
    }
}

fn visible() -> ToolError {
    ToolError::visible("try a shorter range")
}

#[test]
fn strings_are_sent_as_they_are() {
    const TEXT: &str = "a \"quoted\"\nline";
    for outcome in [
        returning!(String, TEXT.to_owned()),
        returning!(&'static str, TEXT),
        returning!(Cow<'static, str>, TEXT.into()),
        returning!(io::Result<String>, Ok(TEXT.to_owned())),
    ] {
        assert_eq!((outcome.status(), outcome.text()), (Status::Done, TEXT));
    }
}

#[test]
fn unit_is_ok_and_the_rest_is_json() {
    assert_eq!(returning!(Result<(), Infallible>, Ok(())).text(), "ok");
    assert_eq!(returning!(Option<u8>, None).text(), "null");
    assert_eq!(
        returning!(anyhow::Result<Value>, Ok(json!({ "a": ["b"] }))).text(),
        r#"{"a":["b"]}"#
    );
}

#[track_caller]
fn assert_failed(outcome: &Outcome, for_host: &str, is_visible: bool) {
    assert_eq!((outcome.status(), outcome.reason()), (Status::Failed, Some(Reason::ToolFailed)));
    assert_eq!(outcome.error(), Some(for_host));
    assert!(!outcome.text().contains("secret"), "{outcome:?}");
    assert_eq!(outcome.text().contains("try a shorter range"), is_visible, "{outcome:?}");
}

#[test]
fn an_error_goes_to_the_host_only() {
    for outcome in [
        returning!(Result<(), String>, Err("secret".into())),
        returning!(Result<(), &'static str>, Err("secret")),
        returning!(Result<(), Box<dyn Error>>, Err("secret".into())),
        returning!(Result<(), Box<dyn Error + Send + Sync>>, Err("secret".into())),
        returning!(anyhow::Result<()>, Err(anyhow::anyhow!("inner")).context("secret")),
        returning!(io::Result<()>, Err(io::Error::other("secret"))),
        returning!(Result<(), OnlyDisplays>, Err(OnlyDisplays)),
        returning!(Result<(), ToolError>, Err(ToolError::internal("secret"))),
    ] {
        assert_failed(&outcome, "secret", false);
    }
}

#[test]
fn a_visible_error_reaches_the_model_in_any_box() {
    for outcome in [
        returning!(Result<(), ToolError>, Err(visible())),
        returning!(Result<(), Box<dyn Error>>, Err(visible().into())),
        returning!(Result<(), Box<dyn Error + Send + Sync>>, Err(visible().into())),
        returning!(anyhow::Result<()>, Err(visible().into())),
        returning!(io::Result<()>, Err(io::Error::other(visible()))),
        returning!(Result<(), AppError>, Err(AppError::Is(visible()))),
    ] {
        assert_failed(&outcome, "try a shorter range", true);
    }
}

#[test]
fn what_wraps_a_visible_error_stays_hidden() {
    assert_failed(
        &returning!(Result<(), AppError>, Err(AppError::Wraps(visible()))),
        "secret",
        true,
    );
    assert_failed(
        &returning!(anyhow::Result<()>, Err(visible()).context("secret")),
        "secret",
        true,
    );
}

#[test]
fn output_that_is_not_json_is_a_failure() {
    let outcome = returning!(BTreeMap<(u8, u8), u8>, [((1, 2), 3)].into());
    assert_eq!(outcome.reason(), Some(Reason::ToolFailed));
    assert!(outcome.error().unwrap().contains("key must be a string"));
}

#[test]
fn media_come_alone_or_in_a_list_and_through_a_result() {
    fn chart() -> Media {
        Media::new("image/png", *b"png").caption("Sales")
    }

    assert_eq!(returning!(Media, chart()).media(), [chart()]);
    assert_eq!(returning!(io::Result<Media>, Ok(chart())).media(), [chart()]);
    assert_eq!(returning!(io::Result<Vec<Media>>, Ok(vec![chart(); 2])).media().len(), 2);
}

#[test]
fn an_error_at_any_depth_of_the_output_goes_to_the_host_alone() {
    #[derive(serde::Serialize)]
    struct Item {
        id: u8,
        #[serde(flatten)]
        result: Result<u8, String>,
    }
    fn failed() -> Result<u8, String> {
        Err("secret".to_owned())
    }

    let err = json!({ "Err": "This part failed. Its error is not shown." });
    type Nested = BTreeMap<u8, (Option<Result<u8, String>>,)>;
    for (outcome, expected) in [
        (returning!(Vec<Result<u8, String>>, vec![Ok(1), failed()]), json!([{ "Ok": 1 }, err])),
        (returning!(Nested, [(7, (Some(failed()),))].into()), json!({ "7": [err] })),
        (returning!(Box<Result<u8, String>>, Box::new(failed())), err.clone()),
        (returning!(Value, json!({ "sent": [failed()] })), json!({ "sent": [err] })),
        (returning!(Item, Item { id: 1, result: failed() }), json!({ "id": 1, "Err": err["Err"] })),
    ] {
        assert_eq!(outcome.status(), Status::Done);
        assert_eq!(outcome.text().parse::<Value>().unwrap(), expected);
        assert_eq!(outcome.error(), Some(r#""secret""#));
    }

    let outcome = returning!(Value, json!([{ "Err": { "Err": ["a}"] } }, { "Err": "b" }, 3]));
    assert_eq!(outcome.text().parse::<Value>().unwrap(), json!([err, err, 3]));
    assert_eq!(outcome.error(), Some("{\"Err\":[\"a}\"]}\n\"b\""));
}

#[test]
fn what_only_looks_like_an_error_is_sent_as_it_is() {
    fn data() -> Value {
        json!([{ "Err": 3, "lastErr": "a", "\"Err": "b" }, "{\"Err\": \"c\"}", "Err", { "Err": null }])
    }
    let outcome = returning!(Value, data());
    assert_eq!((outcome.text(), outcome.error()), (&*data().to_string(), None));
}
