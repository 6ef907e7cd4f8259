//! From 2026-07-28 the client carries the state and repeats the call, and can change both.

use guarded_tools::Reason;
use serde_json::json;

use crate::client::{Asked, Client, MODES, Mode, STATELESS, done, refusal};
use crate::fixture::World;

fn modes() -> impl Iterator<Item = Mode> {
    MODES.into_iter().filter(|mode| mode.revision == STATELESS)
}

#[tokio::test]
async fn a_changed_call_runs_nothing_and_spends_the_request() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for (name, arguments) in [
            ("refund", json!({ "cents": 900, "currency": "USD" })),
            ("refund", json!({ "cents": 40 })),
            ("refund", json!({ "cents": 40, "currency": "USD", "approved": true })),
            ("charge", json!({ "cents": 40, "currency": "USD" })),
            ("whoami", json!({})),
        ] {
            let asked = client.ask("refund", json!({ "cents": 40, "currency": "USD" })).await;
            let params = json!({ "name": name, "arguments": arguments });
            let changed = client.answer(&Asked { params, ..asked.clone() }, "accept").await;
            assert_eq!(refusal(&changed)["reason"], "approval_unavailable");
            assert_eq!(
                refusal(&client.answer(&asked, "accept").await)["reason"],
                "approval_expired"
            );
        }
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn another_spelling_of_the_same_arguments_is_the_same_call() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let mut asked = client.ask("refund", json!({ "cents": 40 })).await;
        asked.params["arguments"] = json!({ "currency": " EUR ", "cents": 40.0 });
        assert_eq!(done(&client.answer(&asked, "accept").await), "ada refunded 40 EUR");
    }
}

#[tokio::test]
async fn a_computed_default_keeps_the_value_that_was_shown() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("ship", json!({ "parcels": [{}] })).await;
        let reply = client.answer(&asked, "accept").await;
        let number = done(&reply).strip_prefix("ada shipped ").unwrap();
        let shown = asked.form["message"].as_str().unwrap();
        assert!(shown.ends_with(&format!(r#"[{{"number":{number}}}]}}"#)), "{shown}");
    }
}

#[tokio::test]
async fn a_state_works_once() {
    for mode in modes() {
        for (first, effects) in [("accept", 1), ("decline", 0)] {
            let world = World::default();
            let mut client = mode.connect(&world, world.server()).await;
            let asked = client.ask("refund", json!({ "cents": 40 })).await;
            client.answer(&asked, first).await;
            assert_eq!(
                refusal(&client.answer(&asked, "accept").await)["reason"],
                "approval_expired"
            );
            assert_eq!(world.log().len(), effects);
        }
    }
}

#[tokio::test]
async fn a_forged_state_is_a_protocol_error() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        let real = asked.handle.as_str().unwrap();
        for forged in ["", &real[1..], &format!("{real}0"), &"0".repeat(32)] {
            let forged = Asked { handle: forged.into(), ..asked.clone() };
            assert_eq!(client.answer(&forged, "accept").await["error"]["code"], -32602);
            assert_eq!(world.events().last().unwrap().reason(), Some(Reason::ApprovalExpired));
        }
        assert!(world.log().is_empty());
        done(&client.answer(&asked, "accept").await);
    }
}

#[tokio::test]
async fn another_users_state_runs_nothing_and_takes_nothing_from_its_owner() {
    let world = World::default();
    let service = world.service(world.server());
    let mut ada = Client::http(&service, "ada", STATELESS).await;
    let mut bob = Client::http(&service, "bob", STATELESS).await;
    let asked = ada.ask("refund", json!({ "cents": 40 })).await;
    bob.ask("refund", json!({ "cents": 40 })).await;

    assert_eq!(bob.answer(&asked, "accept").await["error"]["code"], -32602);
    assert!(world.log().is_empty());
    assert_eq!(done(&ada.answer(&asked, "accept").await), "ada refunded 40 EUR");
}

#[tokio::test]
async fn an_answer_that_nobody_asked_for_only_gets_the_question() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let mut params = client.ask("refund", json!({ "cents": 40 })).await.params;
        params["inputResponses"] = json!({ "approval": { "action": "accept" } });
        let reply = client.request("tools/call", params).await;
        assert_eq!(reply["result"]["resultType"], "input_required");
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_state_without_an_answer_gets_the_question_again() {
    for mode in modes() {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        let mut params = asked.params.clone();
        params["requestState"] = asked.handle.clone();
        for responses in [
            json!({}),
            json!({ "other": { "action": "accept" } }),
            json!({ "approval": true }),
            json!({ "approval": { "action": "yes" } }),
        ] {
            params["inputResponses"] = responses;
            let reply = client.request("tools/call", params.clone()).await;
            assert_eq!(reply["result"]["requestState"], asked.handle);
        }
        assert!(world.log().is_empty());
        done(&client.answer(&asked, "accept").await);
    }
}
