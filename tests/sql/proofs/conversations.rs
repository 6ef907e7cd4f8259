//! A conversation outlives its process, and two replicas never drive it at once.

use serde_json::{Value, json};

use crate::database::Database;
use crate::replica::Cluster;

const EFFECTS: [&str; 3] = ["note", "pay", "turn"];

fn counts<D: Database>(cluster: &Cluster<D>) -> [usize; 3] {
    EFFECTS.map(|what| cluster.effects(what).len())
}

fn since<D: Database>(cluster: &Cluster<D>, before: [usize; 3]) -> [usize; 3] {
    let now = counts(cluster);
    std::array::from_fn(|at| now[at] - before[at])
}

fn converse(session: &str, pause_at: Option<&str>) -> Value {
    json!({ "do": "converse", "session": session, "pause_at": pause_at })
}

/// Every victim is killed first, so that the heir waits for their leases only once.
pub fn a_kill_at_any_stage_of_a_conversation_loses_and_repeats_nothing<D: Database>(
    new: fn() -> D,
) {
    let cluster = Cluster::new(new());
    let named = ["turn", "returned", "pending", "claimed", "running", "paid", "answer"];
    let writes = (1..).flat_map(|number| [format!("before {number}"), format!("after {number}")]);
    let mut killed = Vec::new();
    for point in named.map(String::from).into_iter().chain(writes) {
        let (mut victim, before) = (cluster.start(), counts(&cluster));
        victim.create(&point);
        if victim.request(converse(&point, Some(&point))) != json!({ "at": point }) {
            // It has finished with fewer writes than that.
            break;
        }
        victim.kill();
        killed.push((point, since(&cluster, before)));
    }
    assert!(killed.len() >= named.len() + 2 * 8, "{killed:?}");
    println!("{} kills", killed.len());

    let mut heir = cluster.start();
    for (point, [noted, paid, turns]) in killed {
        let before = counts(&cluster);
        let told = heir.request(converse(&point, None));
        let [more_noted, more_paid, more_turns] = since(&cluster, before);
        let context = format!("at {point}: {told:#}");

        assert_eq!(told["step"]["answer"]["text"], "Done.", "{context}");
        let [user, turn, _answer] = &told["after"].as_array().unwrap()[..] else {
            panic!("{context}")
        };
        assert_eq!(user["text"], "Pay.", "{context}");
        let stored = told["before"].as_array().unwrap().len();
        assert!(stored >= 1 || turns == 0, "the text was not stored first, {context}");
        assert!(stored >= 2 || noted + paid == 0, "the turn was not stored first, {context}");
        assert_eq!(more_turns, usize::from(stored < 2), "{context}");
        for (index, effects) in [noted + more_noted, paid + more_paid].into_iter().enumerate() {
            let allowed = match turn["calls"][index]["result"]["reason"].as_str() {
                None => 1..=1,
                Some("outcome_unknown") => 0..=1,
                Some("interrupted") => 0..=0,
                Some(_) => panic!("{context}"),
            };
            assert!(allowed.contains(&effects), "{effects} effects, {context}");
        }
        assert_eq!(heir.request(converse(&point, None))["after"], told["after"], "at {point}");
    }
}

pub fn replicas_that_race_through_a_conversation_make_one_history<D: Database>(new: fn() -> D) {
    let cluster = Cluster::new(new());
    let mut replicas: Vec<_> = (0..4).map(|_| cluster.start()).collect();
    for round in 1..=10 {
        let session = round.to_string();
        replicas[0].create(&session);
        // The first has stored the text, and holds the conversation while the others arrive.
        replicas[0].send(converse(&session, Some("turn")));
        replicas[0].reaches("turn");
        replicas[1..].iter_mut().for_each(|replica| replica.send(converse(&session, None)));
        replicas[0].go();
        for told in replicas.iter_mut().map(|replica| replica.answer()) {
            let is_late = told["failed"] == "AlreadyDecided";
            assert!(
                is_late || told["after"].as_array().is_some_and(|all| all.len() == 3),
                "{told}"
            );
        }
        assert_eq!((counts(&cluster), cluster.effects("answer").len()), ([round; 3], round));
    }
}
