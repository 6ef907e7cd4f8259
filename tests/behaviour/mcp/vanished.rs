//! Clients that leave in mid-approval must not lock their user out.

use std::time::Duration;

use guarded_tools::{ApprovalRequest, Decision, EventKind, MemoryStore, Reason};
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{Client, HANDSHAKE, MODES, STATELESS, done, refusal};
use crate::fixture::{World, until};

fn count(world: &World, kind: EventKind, reason: Option<Reason>) -> usize {
    world.events().iter().filter(|event| event.kind() == kind && event.reason() == reason).count()
}

#[tokio::test]
async fn new_requests_take_the_places_of_sixteen_clients_that_hung_up() {
    for revision in [HANDSHAKE, STATELESS] {
        let world = World::default();
        let service = world.service(world.server());
        for cents in 0..16 {
            let mut client = Client::http(&service, "ada", HANDSHAKE).await;
            client.ask("refund", json!({ "cents": cents })).await;
            client.vanish().await;
        }
        let mut newcomers = JoinSet::new();
        for _ in 0..16 {
            let mut client = Client::http(&service, "ada", revision).await;
            newcomers.spawn(async { (client.ask("refund", json!({ "cents": 99 })).await, client) });
        }
        for (asked, mut client) in newcomers.join_all().await {
            done(&client.answer(&asked, "accept").await);
        }
        assert_eq!(world.log(), ["ada refunded 99 EUR"; 16]);
        assert_eq!(count(&world, EventKind::Ended, Some(Reason::ApprovalExpired)), 16);
    }
}

#[tokio::test]
async fn a_client_that_is_still_there_keeps_its_older_place() {
    let world = World::default();
    let service = world.service(world.server());
    let mut patient = Client::http(&service, "ada", HANDSHAKE).await;
    let first = patient.ask("refund", json!({ "cents": 1 })).await;
    for _ in 0..20 {
        let mut client = Client::http(&service, "ada", HANDSHAKE).await;
        client.ask("refund", json!({ "cents": 2 })).await;
        client.vanish().await;
    }
    done(&patient.answer(&first, "accept").await);
    assert_eq!(world.log(), ["ada refunded 1 EUR"]);
}

#[tokio::test]
async fn the_oldest_request_gives_way_after_its_grace_and_can_never_run() {
    let modes = MODES.map(async |mode| {
        let (world, ttl) = (World::default(), Duration::from_secs(40));
        let mut client = mode.connect(&world, world.server().approval_ttl(ttl)).await;
        let mut asked = Vec::new();
        for cents in 0..16 {
            asked.push(client.ask("refund", json!({ "cents": cents })).await);
        }
        tokio::time::sleep(ttl / 20).await;
        // A call that would not ask takes nobody's place.
        refusal(&client.call("refund", json!({ "cents": 1001 })).await);
        assert_eq!(count(&world, EventKind::Ended, Some(Reason::ApprovalExpired)), 0);

        let params = json!({ "name": "refund", "arguments": { "cents": 16 } });
        let displaced = if mode.revision == STATELESS {
            assert!(
                client.request("tools/call", params).await["result"]["requestState"].is_string()
            );
            client.answer(&asked[0], "accept").await
        } else {
            // The new question and the old call's reply come in either order.
            client.start("tools/call", params).await;
            let mut both = [client.next_with_id().await, client.next_with_id().await];
            both.sort_by_key(|message| message.get("method").is_some());
            let [reply, question] = both;
            assert_eq!(question["method"], "elicitation/create");
            assert_eq!(reply["id"], asked[0].call_id);
            client.send(json!({ "id": asked[0].handle, "result": { "action": "accept" } })).await;
            reply
        };
        assert_eq!(refusal(&displaced)["reason"], "approval_expired");
        done(&client.answer(&asked[1], "accept").await);
        assert_eq!(world.log(), ["ada refunded 1 EUR"]);
    });
    JoinSet::from_iter(modes).join_all().await;
}

#[tokio::test]
async fn requests_left_at_a_replica_that_has_stopped_give_way_too() {
    let (world, store, ttl) = (World::default(), MemoryStore::new(), Duration::from_secs(40));
    let start = || world.service(world.server().store(store.clone()).approval_ttl(ttl));
    for cents in 0..16 {
        let mut client = Client::http(&start(), "ada", STATELESS).await;
        client.ask("refund", json!({ "cents": cents })).await;
    }
    tokio::time::sleep(ttl / 20).await;
    let mut client = Client::http(&start(), "ada", STATELESS).await;
    let asked = client.ask("refund", json!({ "cents": 99 })).await;
    done(&client.answer(&asked, "accept").await);
    assert_eq!(world.log(), ["ada refunded 99 EUR"]);
}

#[tokio::test]
async fn a_client_that_hung_up_gives_its_seat_to_another_caller() {
    let world = World::default();
    let service = world.service(world.server().max_waiting(1));
    let mut ada = Client::http(&service, "ada", HANDSHAKE).await;
    ada.ask("refund", json!({ "cents": 1 })).await;
    ada.vanish().await;

    let mut bob = Client::http(&service, "bob", HANDSHAKE).await;
    let asked = bob.ask("refund", json!({ "cents": 2 })).await;
    done(&bob.answer(&asked, "accept").await);
    until(|| count(&world, EventKind::Ended, Some(Reason::ApprovalUnavailable)) == 1).await;
    assert_eq!(world.log(), ["bob refunded 2 EUR"]);
}

#[tokio::test]
async fn clients_that_hung_up_on_the_hosts_approver_give_way_too() {
    let world = World::default();
    let service = world.service(world.server().approver(async |request: ApprovalRequest| {
        if request.arguments()["cents"] != 99 {
            std::future::pending::<()>().await;
        }
        Decision::approve()
    }));
    for number in 1..=16 {
        let mut client = Client::http(&service, "ada", HANDSHAKE).await;
        client.start("tools/call", json!({ "name": "refund", "arguments": { "cents": 1 } })).await;
        until(|| count(&world, EventKind::Asked, None) == number).await;
        client.vanish().await;
    }
    let mut client = Client::http(&service, "ada", HANDSHAKE).await;
    done(&client.call("refund", json!({ "cents": 99 })).await);
    assert_eq!(world.log(), ["ada refunded 99 EUR"]);
}
