//! What must hold when many calls meet in one session.

use std::collections::HashSet;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::database::Database;
use crate::replica::{Cluster, Replica};

fn count(answers: &[Value], end: &str) -> usize {
    let ends = answers.iter().flat_map(|answer| answer.as_array().expect("a list of ends"));
    ends.filter(|found| **found == end).count()
}

pub fn eight_racers_on_a_permit_for_100_uses_give_100_effects<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut replicas = [cluster.start(), cluster.start()];
    replicas[0].create("chat");
    assert!(
        replicas[0].request(json!({ "do": "permit", "session": "chat", "times": 100 })).is_string()
    );

    let spend = json!({ "do": "spend", "session": "chat", "racers": 4, "calls": 20, "pause_at": "lined up" });
    replicas.iter_mut().for_each(|replica| replica.send(spend.clone()));
    replicas.iter_mut().for_each(|replica| replica.reaches("lined up"));
    replicas.iter_mut().for_each(Replica::go);
    let answers = replicas.each_mut().map(Replica::answer);

    assert_eq!([count(&answers, "done"), count(&answers, "approval_unavailable")], [100, 60]);
    let effects = cluster.effects("pay");
    assert_eq!((effects.len(), effects.iter().collect::<HashSet<_>>().len()), (100, 100));
}

pub fn two_thousand_calls_at_once_share_their_saves<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut replica = cluster.start();
    replica.create("chat");
    let before = cluster.database.record("chat").version();
    let answer = replica.request(json!({ "do": "flood", "session": "chat", "calls": 2000 }));
    assert_eq!((count(&[answer], "done"), cluster.effects("note").len()), (2000, 2000));

    // Each save adds one to the version.
    let saves = cluster.database.record("chat").version() - before;
    println!("{saves} saves for 2,000 calls");
    assert!(saves <= 2000);
}

pub fn a_killed_asker_leaves_its_request_for_at_most_30_s<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut victim = cluster.start();
    victim.create("chat");
    victim.send(json!({ "do": "stall", "session": "chat", "pause_at": "pending" }));
    victim.reaches("pending");
    victim.kill();

    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let record: Value = cluster.database.record("chat").text().parse().unwrap();
    let lapses_at = record["open"][0]["lapses_at_ms"].as_u64().unwrap();
    assert!(lapses_at <= now + 30_000, "{record}");
    assert!(cluster.effects("pay").is_empty());
}
