use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use guarded_tools::mcp::Caller;
use guarded_tools::{ApprovalRequest, Decision, EventKind, Reason};
use serde_json::json;

use crate::client::{HANDSHAKE, MODES, Mode, STATELESS, done, refusal};
use crate::fixture::{World, until};

#[tokio::test]
async fn the_user_sees_what_runs_and_it_runs_once_approved() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        let message = asked.form["message"].as_str().unwrap();
        assert!(message.ends_with(r#"Arguments: {"cents":40,"currency":"EUR"}"#), "{message}");
        assert!(world.log().is_empty());

        assert_eq!(done(&client.answer(&asked, "accept").await), "ada refunded 40 EUR");
        assert_eq!(world.log(), ["ada refunded 40 EUR"]);
        let kinds: Vec<_> = world.events().iter().map(|event| event.kind()).collect();
        use EventKind::{Approved, Asked, Ended, Started};
        assert_eq!(kinds, [Asked, Approved, Started, Ended]);
    }
}

#[tokio::test]
async fn a_no_runs_nothing_and_does_not_stand_for_good() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        for action in ["decline", "cancel"] {
            let asked = client.ask("refund", json!({ "cents": 40 })).await;
            assert_eq!(refusal(&client.answer(&asked, action).await)["reason"], "user_declined");
        }
        assert!(world.log().is_empty());
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        assert_eq!(done(&client.answer(&asked, "accept").await), "ada refunded 40 EUR");
    }
}

#[tokio::test]
async fn answers_in_another_order_reach_their_own_calls() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let first = client.ask("refund", json!({ "cents": 1 })).await;
        let second = client.ask("refund", json!({ "cents": 2 })).await;
        assert_eq!(done(&client.answer(&second, "accept").await), "ada refunded 2 EUR");
        assert_eq!(refusal(&client.answer(&first, "decline").await)["reason"], "user_declined");
        assert_eq!(world.log(), ["ada refunded 2 EUR"]);
    }
}

#[tokio::test]
async fn an_approved_call_is_authorized_again() {
    for mode in MODES {
        let world = World::default();
        let mut client = mode.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        world.frozen.store(true, SeqCst);
        assert_eq!(refusal(&client.answer(&asked, "accept").await)["reason"], "not_authorized");
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_late_yes_runs_nothing() {
    for mode in MODES {
        let world = World::default();
        let ttl = Duration::from_millis(200);
        let mut client = mode.connect(&world, world.server().approval_ttl(ttl)).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        tokio::time::sleep(2 * ttl).await;
        assert_eq!(refusal(&client.answer(&asked, "accept").await)["reason"], "approval_expired");
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_client_that_cannot_ask_is_told_why() {
    for mode in MODES {
        for capabilities in [json!({}), json!({ "elicitation": { "url": {} } })] {
            let world = World::default();
            let mut client = mode.connect_with(&world, world.server(), capabilities).await;
            // More often than a caller has places, to show that none is left taken.
            for _ in 0..17 {
                let refused = refusal(&client.call("refund", json!({ "cents": 40 })).await);
                assert_eq!(refused["reason"], "approval_unavailable");
                assert!(refused["message"].as_str().unwrap().contains("elicitation"));
            }
            assert!(world.log().is_empty());
        }
    }
}

#[tokio::test]
async fn the_hosts_approver_decides_whatever_the_client_can_do() {
    for mode in MODES {
        for capabilities in [json!({}), json!({ "elicitation": {} })] {
            let world = World::default();
            let server = world.server().approver(async |request: ApprovalRequest| {
                let small = request.arguments()["cents"] == 1;
                if small { Decision::approve() } else { Decision::decline() }
            });
            let mut client = mode.connect_with(&world, server, capabilities).await;
            done(&client.call("refund", json!({ "cents": 1 })).await);
            let declined = client.call("refund", json!({ "cents": 900 })).await;
            assert_eq!(refusal(&declined)["reason"], "user_declined");
            assert_eq!(world.log(), ["ada refunded 1 EUR"]);
        }
    }
}

#[tokio::test]
async fn a_client_cannot_answer_for_the_hosts_approver() {
    let world = World::default();
    let server = world.server().approver(async |_| std::future::pending().await);
    let mut client = Mode { http: true, revision: STATELESS }.connect(&world, server).await;
    let mut params = json!({ "name": "refund", "arguments": { "cents": 40 } });
    client.start("tools/call", params.clone()).await;
    until(|| !world.events().is_empty()).await;

    params["requestState"] = world.events()[0].approval_id().unwrap().into();
    params["inputResponses"] = json!({ "approval": { "action": "accept" } });
    assert_eq!(client.request("tools/call", params).await["error"]["code"], -32602);
    assert!(world.log().is_empty());
}

#[tokio::test]
async fn cancelling_withdraws_the_request_to_the_hosts_approver() {
    for mode in MODES {
        let world = World::default();
        let server = world.server().approver(async |_| std::future::pending().await);
        let mut client = mode.connect(&world, server).await;
        let params = json!({ "name": "refund", "arguments": { "cents": 40 } });
        let id = client.start("tools/call", params).await;
        until(|| !world.events().is_empty()).await;
        client.cancel(id).await;
        until(|| world.events().last().unwrap().reason() == Some(Reason::ApprovalExpired)).await;
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_yes_after_cancelling_runs_nothing() {
    for http in [false, true] {
        let world = World::default();
        let mut client = Mode { http, revision: HANDSHAKE }.connect(&world, world.server()).await;
        let asked = client.ask("refund", json!({ "cents": 40 })).await;
        client.cancel(asked.call_id).await;
        until(|| world.events().last().unwrap().kind() == EventKind::Ended).await;
        if !http {
            let withdrawn = client.receive().await;
            assert_eq!(withdrawn["method"], "notifications/cancelled");
            assert_eq!(withdrawn["params"]["requestId"], asked.handle);
        }
        client.send(json!({ "id": asked.handle, "result": { "action": "accept" } })).await;
        done(&client.call("whoami", json!({})).await);
        assert_eq!(world.log(), ["ada looked"]);
    }
}

#[tokio::test]
async fn an_error_or_nonsense_in_place_of_an_answer_runs_nothing() {
    for http in [false, true] {
        let world = World::default();
        let mut client = Mode { http, revision: HANDSHAKE }.connect(&world, world.server()).await;
        for mut answer in [
            json!({ "error": { "code": -32601, "message": "no forms here" } }),
            json!({ "result": {} }),
            json!({ "result": { "action": "yes" } }),
        ] {
            let asked = client.ask("refund", json!({ "cents": 40 })).await;
            answer["id"] = asked.handle;
            client.send(answer).await;
            let reply = client.reply(asked.call_id).await;
            assert_eq!(refusal(&reply)["reason"], "approval_unavailable");
        }
        assert!(world.log().is_empty());
    }
}

#[tokio::test]
async fn a_request_that_the_hosts_approver_defers_never_reaches_the_client() {
    for mode in MODES {
        let world = World::default();
        let server = world.server().approver(async |_| Decision::defer());
        let mut client = mode.connect(&world, server.clone()).await;
        // `call` fails on any request of the server's, and `refusal` on an `input_required`.
        let reply = client.call("refund", json!({ "cents": 40 })).await;
        assert_eq!(refusal(&reply)["reason"], "approval_unavailable");
        let id = world.events()[0].approval_id().unwrap().to_owned();
        assert!(!reply.to_string().contains(&id));
        if mode.http {
            let session = server.session(Caller::new("ada", world.agent("ada"))).unwrap();
            assert!(session.resolve(&id, Decision::approve()).await.unwrap().is_replay());
        }
        assert!(world.log().is_empty());
    }
}
