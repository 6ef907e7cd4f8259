//! Each imported tool against the `jsonschema` crate on the server's own schema.

use std::process::Command;

use guarded_tools::{Agent, Decision, Provider, Reason, Session, Status, ThreatModel, mcp};
use serde_json::{Value, json};

use crate::imported;
use crate::values::Values;

const CALLS_PER_TOOL: usize = 200;

macro_rules! listings {
    ($($name:ident: $count:literal),*) => {$(
        #[tokio::test]
        async fn $name() {
            assert_eq!(agree(stringify!($name), imported::$name::agent).await, $count);
        }
    )*};
}

listings!(everything: 12, fetch: 1, filesystem: 14, git: 12, github: 117, memory: 9, playwright: 25, time: 2);
listings!(awkward: 32, hostile: 7);

async fn echo() -> mcp::Client {
    mcp::Client::spawn(Command::new(env!("CARGO_BIN_EXE_scripted-server"))).await.unwrap()
}

fn listing(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{}/{name}.json", env!("IMPORTED"))).unwrap();
    let mut tools =
        serde_json::from_str::<Value>(&text).unwrap()["tools"].as_array().unwrap().clone();
    tools.retain(|tool| tool["execution"]["taskSupport"] != "required");
    tools
}

/// Gives the number of tools.
async fn agree<A: Agent>(name: &str, agent: fn(mcp::Client) -> A) -> usize {
    let model: Value = serde_json::from_str(&ThreatModel::of::<A>().to_json()).unwrap();
    for finding in model["findings"].as_array().unwrap() {
        // A map is `open`, so nothing in it can be marked.
        let is_in_map = finding["subject"].as_str().is_some_and(|path| path.contains('*'));
        assert!(finding["rule"] != "unmarked_destination" || is_in_map, "{finding}");
    }

    let builder = Session::builder(agent(echo().await)).no_step_limit().no_hand_off();
    let session = builder.approver(async |_| Decision::approve()).build();
    let (listed, tools) = (listing(name), session.tools());
    assert_eq!(listed.len(), tools.len());
    let (mut accepted, mut refused) = (0, 0);
    for (listed, tool) in listed.iter().zip(&tools) {
        let schema = &listed["inputSchema"];
        let judge = jsonschema::options().should_validate_formats(false).build(schema).unwrap();
        let is_loose = tool.name().starts_with("loose_");
        let renamed = renamed_keys(schema, &tool.input_schema());
        let mut values = Values { root: schema, rng: fastrand::Rng::with_seed(1) };
        let accepted_before = accepted;
        for _ in 0..CALLS_PER_TOOL {
            let arguments = values.of(schema, 0);
            let outcome = session.call(tool.name(), &rename(&arguments, &renamed)).await;
            let case = format!("{} {arguments}: {}", tool.name(), outcome.text());
            if outcome.status() != Status::Done {
                assert_eq!(outcome.status(), Status::Refused, "{case}");
                let is_unknown_key = outcome.reason() == Some(Reason::ForbiddenField);
                assert!(!judge.is_valid(&arguments) || is_unknown_key, "{case}");
                refused += 1;
                continue;
            }
            let [name, sent] = echoed(outcome.text());
            assert_eq!(name, listed["name"]);
            assert!(is_loose || judge.is_valid(&sent), "{case}");
            assert!(is_same(&arguments, &sent), "{case}");
            // Only a `null` that the server would refuse, or that is its default, may be left out.
            let has_null_default = schema.to_string().contains(r#""default":null"#);
            assert!(!judge.is_valid(&arguments) || has_null_default || sent == arguments, "{case}");
            accepted += 1;
        }
        assert!(accepted > accepted_before, "{} took no call", tool.name());
    }
    println!("{name}: {} tools agree on {accepted} valid and {refused} invalid calls", tools.len());
    tools.len()
}

fn echoed(text: &str) -> [Value; 2] {
    let (_, wrapped) = text.split_once('>').unwrap();
    serde_json::from_str(wrapped.strip_suffix("</external_data>").unwrap()).unwrap()
}

/// The server's keys that providers refuse, each with ours.
fn renamed_keys(theirs: &Value, ours: &Value) -> Vec<(String, String)> {
    let only_in = |a: &Value, b: &Value| -> Vec<String> {
        let keys = a["properties"].as_object().into_iter().flat_map(|all| all.keys());
        keys.filter(|key| b["properties"].get(key).is_none()).cloned().collect()
    };
    only_in(theirs, ours).into_iter().zip(only_in(ours, theirs)).collect()
}

fn rename(arguments: &Value, renamed: &[(String, String)]) -> String {
    let entries = arguments.as_object().unwrap().iter().map(|(key, value)| {
        let ours = renamed.iter().find(|(theirs, _)| theirs == key).map_or(key, |(_, ours)| ours);
        (ours.clone(), value.clone())
    });
    entries.collect::<Value>().to_string()
}

/// Whether `sent` is `given`, but for keys that were given as `null`.
fn is_same(given: &Value, sent: &Value) -> bool {
    match (given, sent) {
        (Value::Object(given), Value::Object(sent)) => {
            sent.keys().all(|key| given.contains_key(key))
                && given
                    .iter()
                    .all(|(key, value)| is_same(value, sent.get(key).unwrap_or(&json!(null))))
        }
        (Value::Array(given), Value::Array(sent)) => {
            given.len() == sent.len() && given.iter().zip(sent).all(|(a, b)| is_same(a, b))
        }
        _ => given == sent,
    }
}

#[tokio::test]
async fn hostile_text_arrives_as_it_was_written() {
    let tools = Session::new(imported::hostile::agent(echo().await)).tools();
    for (listed, tool) in listing("hostile").iter().zip(&tools) {
        assert_eq!(tool.description(), listed["description"]);
        let choices = |schema: &Value| schema["properties"]["choice"]["enum"].clone();
        assert_eq!(choices(&tool.input_schema()), choices(&listed["inputSchema"]));
    }
    assert_eq!(Provider::Mcp.definitions(&tools).as_array().unwrap().len(), 7);
}

#[tokio::test]
async fn a_question_shows_the_servers_defaults() {
    let session = Session::new(imported::filesystem::agent(echo().await));
    let outcome = session.call("edit_file", r#"{"path":"a","edits":[]}"#).await;
    let question = outcome.approval().unwrap().to_string();
    assert!(question.contains("adds its defaults: `dryRun` = false."), "{question}");
}
