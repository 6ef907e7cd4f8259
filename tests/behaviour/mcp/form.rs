//! The form's fields: the required yes or no, and "do not ask again".

use std::time::{Duration, SystemTime};

use guarded_tools::mcp::Caller;
use guarded_tools::{EventKind, MemoryStore, Permit};
use serde_json::{Value, json};

use crate::client::{Client, MODES, STATELESS, done, refusal};
use crate::fixture::World;

fn always() -> Value {
    json!({ "approve": true, "remember": true })
}

fn save(folder: &str, text: &str) -> Value {
    json!({ "folder": folder, "text": text })
}

fn has_given_a_permit(world: &World) -> bool {
    world.events().iter().any(|event| event.kind() == EventKind::Permitted)
}

#[tokio::test]
async fn the_form_requires_a_yes_or_no_and_only_true_approves() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        let approve = json!({ "type": "boolean", "title": "Run this call" });
        assert_eq!(
            asked.form["requestedSchema"],
            json!({ "type": "object", "properties": { "approve": approve }, "required": ["approve"] })
        );
        let no = client.fill(&asked, json!({ "approve": false })).await;
        assert_eq!(refusal(&no)["reason"], "user_declined");
        assert!(world.log().is_empty());

        for content in [json!({}), Value::Null, json!({ "remember": true })] {
            let asked = client.ask("refund", json!({ "cents": 40 })).await;
            assert_eq!(
                refusal(&client.fill(&asked, content).await)["reason"],
                "approval_unavailable"
            );
        }
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_field_that_is_no_boolean_is_no_yes() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let fields = [json!("false"), json!(0), Value::Null].map(|no| json!({ "approve": no }));
        for content in fields.into_iter().chain([json!(false)]) {
            let asked = client.ask("refund", json!({ "cents": 40 })).await;
            let reply = client.fill(&asked, content).await;
            if mode.revision == STATELESS {
                assert_eq!(reply["result"]["requestState"], asked.handle);
            } else {
                assert_eq!(refusal(&reply)["reason"], "approval_unavailable");
            }
        }
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn do_not_ask_again_covers_the_same_call_but_for_its_free_arguments() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for content in [
            json!({ "approve": false, "remember": true }),
            json!({ "approve": true, "remember": false }),
            json!({ "approve": true, "remember": "false" }),
            always(),
        ] {
            assert!(!has_given_a_permit(&world));
            let asked = client.ask("save", save("a", "x")).await;
            let offer = &asked.form["requestedSchema"]["properties"]["remember"];
            assert_eq!(offer["default"], false);
            assert!(
                offer["description"]
                    .as_str()
                    .unwrap()
                    .ends_with("the same arguments, but any `text`.")
            );
            client.fill(&asked, content).await;
        }
        assert_eq!(done(&client.call("save", save("a", "xyz")).await), "ada saved 3 bytes in a");
        client.ask("save", save("b", "x")).await;
        client.ask("note", json!({ "text": "a" })).await;
        assert_eq!(world.log().len(), 4);
    }
}

#[tokio::test]
async fn for_a_tool_that_executes_it_covers_only_the_same_arguments() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("run", json!({ "command": "ls" })).await;
        assert!(asked.form["requestedSchema"].to_string().contains("the same arguments"));
        done(&client.fill(&asked, always()).await);
        done(&client.call("run", json!({ "command": "ls" })).await);
        client.ask("run", json!({ "command": "pwd" })).await;
        assert_eq!(world.log(), ["ada ran 2 bytes"; 2]);
    }
}

#[tokio::test]
async fn the_permit_is_one_callers_for_an_hour_on_every_replica_until_it_is_revoked() {
    let (world, store) = (World::default(), MemoryStore::new());
    let server = || world.server().store(store.clone());
    let mut ada = Client::http(&world.service(server()), "ada", STATELESS).await;
    let asked = ada.ask("save", save("a", "x")).await;
    let (before, hour) = (SystemTime::now() - Duration::from_secs(1), Duration::from_secs(3600));
    done(&ada.fill(&asked, always()).await);

    let replica = world.service(server());
    done(&Client::http(&replica, "ada", STATELESS).await.call("save", save("a", "x")).await);
    Client::http(&replica, "bob", STATELESS).await.ask("save", save("a", "x")).await;

    let session = server().session(Caller::new("ada", world.agent("ada"))).unwrap();
    let [permit] = &session.permits().await.unwrap()[..] else { panic!("not one permit") };
    assert_eq!(permit.by(), "ada");
    assert!((before + hour..=SystemTime::now() + hour).contains(&permit.expires_at()));
    session.revoke(permit.id()).await.unwrap();
    ada.ask("save", save("a", "x")).await;
    assert_eq!(world.log().len(), 2);
}

#[tokio::test]
async fn an_irreversible_tool_asks_every_time_even_if_its_agent_allows_permits() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for _ in 0..2 {
            let asked = client.ask("charge", json!({ "cents": 1 })).await;
            assert_eq!(asked.form["requestedSchema"]["properties"].get("remember"), None);
            done(&client.fill(&asked, always()).await);
        }
        assert!(!has_given_a_permit(&world));
    }
}

#[tokio::test]
async fn a_permit_that_cannot_be_given_leaves_a_plain_approval() {
    for mode in MODES {
        let world = World::default();
        let server = world.server();
        let mut client = mode.connect(&world, server.clone()).await;
        let mut calls = vec![("run", json!({ "command": "x".repeat(70_000) }))];
        if mode.http {
            let session = server.session(Caller::new("ada", world.agent("ada"))).unwrap();
            for _ in 0..256 {
                session.permit(Permit::new("note").any("text").by("the host")).await.unwrap();
            }
            calls.push(("save", save("a", "x")));
        }
        for (tool, arguments) in &calls {
            let asked = client.ask(tool, arguments.clone()).await;
            done(&client.fill(&asked, always()).await);
            let approved = world.events().into_iter().rfind(|e| e.kind() == EventKind::Approved);
            assert!(approved.unwrap().message().unwrap().contains("permit cannot be given"));
            client.ask(tool, arguments.clone()).await;
        }
        assert_eq!(world.log().len(), calls.len());
    }
}
