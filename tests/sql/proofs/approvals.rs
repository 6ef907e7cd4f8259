//! What must hold for replicas that share a database and nothing else.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::database::Database;
use crate::replica::{Cluster, Replica, Waiting, ends};

const NONE: [&str; 0] = [];

/// Two requests to a session.
fn ask_many(replica: &mut Replica, count: usize) -> Vec<Waiting> {
    let ask = |number| {
        let session = format!("chat-{}", number / 2);
        if number % 2 == 0 {
            replica.create(&session);
        }
        replica.ask(&session, &["pay"])
    };
    (0..count).map(ask).collect()
}

pub fn a_thousand_approvals_with_eight_racers_each_run_once<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let requests = ask_many(&mut cluster.start(), 1000);
    let mut replicas = [cluster.start(), cluster.start()];

    for Waiting { session, id, .. } in &requests {
        // Neither process always has the head start.
        replicas.reverse();
        let race = json!({
            "do": "race", "session": session, "id": id, "racers": 4, "pause_at": "lined up",
        });
        replicas.iter_mut().for_each(|replica| replica.send(race.clone()));
        replicas.iter_mut().for_each(|replica| replica.reaches("lined up"));
        replicas.iter_mut().for_each(Replica::go);

        let answers = replicas.each_mut().map(Replica::answer);
        let turns = answers.iter().flat_map(|answer| answer.as_array().unwrap());
        let ends: Vec<_> = turns.flat_map(ends).collect();
        assert_eq!(ends.len(), 8);
        assert!(ends.contains(&"done"), "{ends:?}");
        // A loser that looks while the winner runs finds no end yet.
        assert!(ends.iter().all(|end| ["done", "outcome_unknown"].contains(end)), "{ends:?}");
    }
    for request in &requests {
        assert_eq!(replicas[0].approve(request)[0]["text"], "paid 40 cents");
    }
    let keys: Vec<_> = requests.into_iter().map(|request| request.key).collect();
    assert_eq!(keys.iter().collect::<HashSet<_>>().len(), 1000);
    assert_eq!(cluster.effects("pay"), keys);
}

pub fn replicas_that_start_at_once_create_the_table<D: Database>(new: fn() -> D) {
    for _ in 0..10 {
        let cluster = Cluster::new(new());
        let mut replicas: Vec<_> = (0..6).map(|_| cluster.connect("current")).collect();
        replicas.iter_mut().for_each(Replica::go);
        replicas.iter_mut().for_each(|replica| replica.reaches("ready"));

        replicas[0].create("chat");
        let request = replicas[1].ask("chat", &["pay"]);
        assert_eq!(replicas[5].pending("chat"), [request]);
    }
}

pub fn a_kill_while_pending_loses_no_request<D: Database>(new: fn() -> D) {
    for point in ["pending", "answered"] {
        let cluster = Cluster::new(new());
        let mut victim = cluster.start();
        victim.create("chat");
        let tools = ["pay", "note"];
        victim.send(json!({ "do": "call", "session": "chat", "tools": tools, "pause_at": point }));
        victim.reaches(point);
        victim.kill();

        let mut heir = cluster.start();
        let [request] = &heir.pending("chat")[..] else { panic!("lost at {point}") };
        assert_eq!(cluster.effects("pay"), NONE);
        assert_eq!(ends(&heir.approve(request)), ["done", "done"]);
        assert_eq!(cluster.effects("pay"), [request.key.as_str()]);
        assert_eq!(cluster.effects("note").len(), 1);
    }
}

pub fn a_kill_after_the_claim_never_gives_a_second_effect<D: Database>(new: fn() -> D) {
    for (point, effects) in [("claimed", 0), ("running", 0), ("paid", 1), ("returned", 1)] {
        let cluster = Cluster::new(new());
        let mut victim = cluster.start();
        victim.create("chat");
        let (request, bystander) = (victim.ask("chat", &["pay"]), victim.ask("chat", &["pay"]));
        victim.approve_until(&request, point);
        victim.kill();

        let mut heir = cluster.start();
        for _ in 0..2 {
            let turn = heir.approve(&request);
            assert_eq!(ends(&turn), ["outcome_unknown"], "at {point}");
            assert!(turn[0]["error"].as_str().unwrap().ends_with(&request.key), "{turn}");
        }
        assert_eq!(cluster.effects("pay"), vec![request.key; effects], "at {point}");

        assert_eq!(heir.pending("chat"), std::slice::from_ref(&bystander));
        assert_eq!(ends(&heir.approve(&bystander)), ["done"]);
        assert_eq!(cluster.effects("pay")[effects..], [bystander.key]);
    }
}

pub fn a_kill_after_the_end_keeps_the_outcome<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut victim = cluster.start();
    victim.create("chat");
    let request = victim.ask("chat", &["pay", "note"]);
    victim.approve_until(&request, "answered");
    victim.kill();

    let turn = cluster.start().approve(&request);
    assert_eq!(ends(&turn), ["done", "done"]);
    assert_eq!(turn[0]["text"], "paid 40 cents");
    assert_eq!(cluster.effects("pay"), [request.key]);
    assert_eq!(cluster.effects("note").len(), 1);
}

pub fn nothing_runs_in_an_outage_and_the_request_outlasts_it<D: Database>(new: fn() -> D) {
    let cluster = Cluster::impatient(new());
    let mut replica = cluster.start();
    replica.create("chat");
    let request = replica.ask("chat", &["pay"]);

    replica.send(json!({ "do": "call", "session": "chat", "tools": ["note"], "pause_at": "open" }));
    replica.reaches("open");
    cluster.database.outage(|| {
        replica.go();
        assert_eq!(ends(&replica.answer()), ["store_unavailable"]);
        assert_eq!(replica.approve(&request)["failed"], "StoreUnavailable");
    });
    assert_eq!(cluster.effects("pay"), NONE);
    assert_eq!(cluster.effects("note"), NONE);

    assert_eq!(ends(&replica.approve(&request)), ["done"]);
    assert_eq!(ends(&replica.call("chat", &["note"])), ["done"]);
    assert_eq!(cluster.effects("pay"), [request.key]);
}

pub fn an_outage_during_a_call_keeps_its_answer_and_stops_its_turn<D: Database>(new: fn() -> D) {
    let cluster = Cluster::impatient(new());
    let mut replica = cluster.start();
    replica.create("chat");
    let request = replica.ask("chat", &["pay", "note"]);

    replica.approve_until(&request, "running");
    cluster.database.outage(|| {
        replica.go();
        assert_eq!(ends(&replica.answer()), ["done", "store_unavailable"]);
    });

    assert_eq!(cluster.start().approve(&request)[0]["end"], "outcome_unknown");
    assert_eq!(cluster.effects("pay"), [request.key]);
    assert_eq!(cluster.effects("note"), NONE);
}

/// Here an outage falls wherever it falls, such as between a commit and its acknowledgement.
pub fn outages_among_racers_never_give_a_second_effect<D: Database>(new: fn() -> D) {
    let cluster = Cluster::impatient(new());
    let requests = ask_many(&mut cluster.start(), 100);
    let (progress, reached) = mpsc::sync_channel(0);

    thread::scope(|scope| {
        for mut replica in [cluster.start(), cluster.start()] {
            let (requests, progress) = (&requests, progress.clone());
            scope.spawn(move || {
                for Waiting { session, id, .. } in requests {
                    let approve = json!({ "do": "approve", "session": session, "id": id });
                    replica.send(approve);
                    progress.send(()).unwrap();
                    replica.answer();
                }
            });
        }
        drop(progress);
        for _ in reached.iter().skip(25).step_by(50) {
            cluster.database.outage(|| thread::sleep(Duration::from_millis(300)));
        }
    });

    let mut replica = cluster.start();
    let turns: Vec<_> = requests.iter().map(|request| replica.approve(request)).collect();
    let effects = cluster.effects("pay");
    for (request, turn) in requests.iter().zip(&turns) {
        let count = effects.iter().filter(|key| **key == request.key).count();
        assert!(
            matches!((&ends(turn)[..], count), (["done"], 1) | (["outcome_unknown"], 0 | 1)),
            "{count} effects, and {turn}"
        );
    }
    assert!(turns.iter().any(|turn| ends(turn) == ["done"]));
}

pub fn a_deploy_that_changes_the_tool_expires_its_request<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut old = cluster.start();
    old.create("chat");
    let request = old.ask("chat", &["pay"]);

    let mut next = cluster.deploy("next");
    assert_eq!(ends(&next.approve(&request)), ["approval_expired"]);
    assert_eq!(ends(&old.approve(&request)), ["approval_expired"]);
    assert_eq!(cluster.effects("pay"), NONE);

    let again = next.ask("chat", &["pay"]);
    assert_eq!(next.approve(&again)[0]["text"], "paid 40 euros");
    assert_eq!(cluster.effects("pay"), [again.key]);
}
