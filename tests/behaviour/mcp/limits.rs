use std::time::Duration;

use guarded_tools::mcp::Caller;
use serde_json::json;

use crate::client::{Client, HANDSHAKE, MODES, STATELESS, done, refusal};
use crate::fixture::{World, until};

#[tokio::test]
async fn a_reversible_sink_asks_from_the_first_call() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("note", json!({ "text": "a" })).await;
        let message = asked.form["message"].as_str().unwrap();
        assert!(message.contains("external data"));
        // The server never hears the user, so it cannot say what they did not name.
        assert!(message.contains("Destination `text`: a"), "{message}");
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn without_that_assumption_it_asks_once_the_caller_has_read_external_data() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server().assume_no_external_data()).await;
        done(&client.call("note", json!({ "text": "a" })).await);
        done(&client.call("inbox", json!({})).await);
        client.ask("note", json!({ "text": "b" })).await;
        assert_eq!(world.log(), ["ada noted a"]);
    }
}

#[tokio::test]
async fn by_default_there_is_no_step_limit_and_no_hand_off() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for _ in 0..101 {
            let reply = client.call("whoami", json!({ "user": "bob" })).await;
            assert_eq!(refusal(&reply)["reason"], "forbidden_field");
        }
        done(&client.call("whoami", json!({})).await);
    }
}

#[tokio::test]
async fn the_host_can_set_both_and_reset_them() {
    for mode in MODES {
        let world = World::default();
        let server = world.server().max_steps(3).hand_off();
        let mut client = mode.connect(&world, server.clone()).await;
        for reason in ["forbidden_field", "handed_off", "handed_off", "step_limit"] {
            let reply = client.call("whoami", json!({ "user": "bob" })).await;
            assert_eq!(refusal(&reply)["reason"], reason);
        }
        assert!(world.log().is_empty());
        if mode.http {
            let session = server.session(Caller::new("ada", world.agent("ada"))).unwrap();
            session.user_message("go on").await.unwrap();
            session.reopen("whoami").await.unwrap();
            done(&client.call("whoami", json!({})).await);
        }
    }
}

#[tokio::test]
async fn sixteen_requests_wait_for_one_caller() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let first = client.ask("refund", json!({ "cents": 0 })).await;
        for cents in 1..16 {
            client.ask("refund", json!({ "cents": cents })).await;
        }
        let reply = client.call("refund", json!({ "cents": 16 })).await;
        assert_eq!(refusal(&reply)["reason"], "approval_unavailable");
        assert!(refusal(&reply)["message"].as_str().unwrap().contains("too many"));
        client.answer(&first, "decline").await;
        client.ask("refund", json!({ "cents": 16 })).await;
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn all_callers_share_one_bound() {
    for revision in [HANDSHAKE, STATELESS] {
        let world = World::default();
        let service = world.service(world.server().max_waiting(1));
        let mut ada = Client::http(&service, "ada", revision).await;
        let mut bob = Client::http(&service, "bob", revision).await;
        let asked = ada.ask("refund", json!({ "cents": 1 })).await;

        let refused = refusal(&bob.call("refund", json!({ "cents": 2 })).await);
        assert_eq!(refused["reason"], "approval_unavailable");
        assert!(refused["message"].as_str().unwrap().contains("too many"));
        done(&ada.answer(&asked, "accept").await);
        bob.ask("refund", json!({ "cents": 2 })).await;
        assert_eq!(world.log(), ["ada refunded 1 EUR"]);
    }
}

#[tokio::test]
async fn the_bound_covers_the_hosts_approver() {
    let world = World::default();
    let (sender, mut asked) = tokio::sync::mpsc::unbounded_channel();
    let server = world.server().max_waiting(1).approver(async move |request| {
        sender.send(request).unwrap();
        std::future::pending().await
    });
    let service = world.service(server);
    let mut ada = Client::http(&service, "ada", STATELESS).await;
    ada.start("tools/call", json!({ "name": "refund", "arguments": { "cents": 1 } })).await;
    until(|| asked.try_recv().is_ok()).await;

    let mut bob = Client::http(&service, "bob", STATELESS).await;
    let reply = bob.call("refund", json!({ "cents": 2 })).await;
    assert_eq!(refusal(&reply)["reason"], "approval_unavailable");
    assert!(world.log().is_empty());
}

#[tokio::test]
async fn a_client_that_never_comes_back_loses_its_place() {
    let world = World::default();
    let ttl = Duration::from_millis(100);
    let service = world.service(world.server().max_waiting(1).approval_ttl(ttl));
    for user in ["ada", "bob"] {
        Client::http(&service, user, STATELESS).await.ask("refund", json!({ "cents": 1 })).await;
        tokio::time::sleep(2 * ttl).await;
    }
    assert!(world.log().is_empty());
}
