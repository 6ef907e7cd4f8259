//! What a stored session costs, in round trips and bytes.

use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};
use std::thread;

use guarded_tools::{Decision, Outcome, Reason, ToolCall, block_on};
use serde_json::json;

use crate::fixture::{reasons, start};
use crate::shop::*;

const FOUR_MIB: usize = 4 << 20;
const READ: &str = r#"{"bytes": 1}"#;

fn remote_desk() -> Desk {
    let desk = Desk::stored(|builder| builder.no_step_limit().observer(|_| {}));
    desk.store.is_remote.store(true, SeqCst);
    desk
}

#[test]
fn concurrent_calls_share_their_saves_also_across_session_values() {
    let desk = remote_desk();
    let sessions: Vec<_> = (0..20).map(|_| desk.session()).collect();
    desk.store.round_trips();
    let calls: Vec<_> =
        sessions.iter().cycle().take(2000).map(|s| Box::pin(s.call("filler", READ))).collect();
    let mut waiting = calls;
    while !waiting.is_empty() {
        waiting.retain_mut(|call| {
            match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(outcome) => {
                    assert_eq!(outcome.text(), "x");
                    false
                }
                Poll::Pending => true,
            }
        });
    }
    let (_, saves) = desk.store.round_trips();
    assert!(saves <= 4, "{saves} saves");
    assert_eq!(desk.store.json()["steps"], 2000);
}

#[test]
fn threads_never_race_each_other_for_the_record() {
    let desk = remote_desk();
    let sessions: Vec<_> = (0..8).map(|_| desk.session()).collect();
    desk.store.round_trips();
    thread::scope(|scope| {
        for session in &sessions {
            scope.spawn(|| {
                (0..250)
                    .for_each(|_| assert_eq!(block_on(session.call("filler", READ)).text(), "x"))
            });
        }
    });
    assert!(desk.store.round_trips().1 <= 2000);
    assert_eq!(desk.store.json()["steps"], 2000);
}

#[test]
fn a_call_that_stalls_or_is_dropped_holds_up_no_other() {
    let desk = remote_desk();
    let session = desk.session();
    let stalled = start(session.call("filler", READ));
    assert_eq!(block_on(session.call("filler", READ)).text(), "x");
    drop(start(session.call("mark", r#"{"order":1}"#)));
    assert_eq!(block_on(session.call("filler", READ)).text(), "x");
    assert_eq!(block_on(stalled).text(), "x");
    assert_eq!(desk.store.json()["steps"], 3);
    assert!(desk.ran().is_empty());
}

#[test]
fn a_turns_reads_share_their_round_trips() {
    for desk in [remote_desk(), Desk::stored(|builder| builder)] {
        let session = desk.session();
        for (call, most) in
            [(("filler", json!({ "bytes": 1 })), (1, 1)), (("ticket", json!({})), (3, 2))]
        {
            desk.store.round_trips();
            assert_eq!(
                reasons(&block_on(session.call_all(tool_calls(&vec![call; 32])))),
                ["done"; 32]
            );
            let (loads, saves) = desk.store.round_trips();
            assert!(loads <= most.0 && saves <= most.1, "{loads} loads and {saves} saves");
        }
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_payment_and_many_reads_cost_in_proportion_to_the_turn() {
    for limited in [true, false] {
        let cost = |reads: usize| {
            let desk = Desk::stored(move |builder| {
                let builder = builder.observer(|_| {});
                if limited { builder } else { builder.no_step_limit() }
            });
            let calls = [vec![pay(1)], vec![("filler", json!({ "bytes": 1 })); reads]].concat();
            let turn = desk.decide(desk.turn(&calls).approval().unwrap(), Decision::approve());
            let done = turn.outcomes().iter().filter(|outcome| outcome.reason().is_none());
            assert_eq!(done.count(), if limited { 100 } else { reads + 1 });
            (desk.store.round_trips().1, desk.store.bytes_saved.load(SeqCst))
        };
        let ((saves, bytes), (more_saves, more_bytes)) = (cost(1000), cost(10_000));
        println!("limited: {limited}, saves: {more_saves}, bytes: {more_bytes}");
        assert!(saves == more_saves && saves <= 7, "{saves} and {more_saves} saves");
        assert!(more_bytes < 11 * bytes, "{bytes} and {more_bytes} bytes");
    }
}

#[test]
fn a_payment_and_many_writes_cost_in_proportion_to_the_turn() {
    let cost = |calls: usize| {
        let desk = Desk::stored(|builder| builder.observer(|_| {}));
        let calls = [vec![pay(1)], vec![mark_paid(); calls - 1]].concat();
        desk.decide(desk.turn(&calls).approval().unwrap(), Decision::approve());
        assert_eq!(desk.ran().len(), calls.len());
        (desk.store.round_trips().1, desk.store.bytes_saved.load(SeqCst))
    };
    let ((saves, bytes), (more_saves, more_bytes)) = (cost(10), cost(100));
    assert!(more_saves <= saves + 1, "{saves} and {more_saves} saves");
    assert!(more_bytes < 11 * bytes, "{bytes} and {more_bytes} bytes");
}

#[test]
fn large_results_before_a_question_reach_the_model_and_not_the_record() {
    let desk = Desk::stored(|builder| builder);
    let scans = vec![("scan", json!({ "bytes": 3_000_000 })); 10];
    let turn = desk.turn(&[scans, vec![pay(1)]].concat());
    let (payment, scans) = turn.outcomes().split_last().unwrap();
    assert!(scans.iter().all(|scan| scan.media()[0].bytes().len() == 3_000_000));
    assert_eq!(payment.reason(), Some(Reason::ApprovalUnavailable));
    assert!(payment.text().contains("in a turn of its own") && desk.ran().is_empty());
    assert!(desk.store.text().len() < 1000);
    assert_eq!(reasons(&desk.turn(&[pay(1)])), [ASKS]);
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_settled_turn_is_kept_within_one_mib_as_stored() {
    let filler = |of: &str, bytes: usize| {
        ToolCall::new("id", "filler", json!({ "bytes": bytes, "of": of }).to_string())
    };
    let huge = "\u{1}".repeat(800_000);
    let cases = [
        (vec![filler("x", 1_000_000); 6], true),
        (vec![filler("\u{1}", 400_000), filler("\"", 1_000_000), filler("x", 5)], true),
        (vec![ToolCall::new("id", "scan", r#"{"bytes": 3500000}"#)], true),
        (vec![ToolCall::new(&huge, "filler", READ)], false),
        (vec![ToolCall::new("id", &huge, READ)], false),
    ];
    for (mut calls, is_remembered) in cases {
        let desk = Desk::stored(|builder| builder);
        calls.insert(0, ToolCall::new("first", "refund", r#"{"cents": 1}"#));
        let waiting = block_on(desk.session().call_all(&calls));
        let request = waiting.approval().unwrap();
        let turn = desk.decide(request, Decision::decline());
        let is_marked = |outcome: &Outcome| {
            ["[cut: ", "too large"].iter().any(|mark| outcome.text().contains(mark))
        };
        assert!(!turn.outcomes().iter().any(is_marked), "whoever decides gets all of it");
        assert!(desk.store.text().len() < (1 << 20) + 5000, "{} bytes", desk.store.text().len());

        let late = desk.try_decide(request, Decision::approve());
        assert_eq!(late.is_ok(), is_remembered);
        if let Ok(late) = late {
            assert_eq!(reasons(&late), reasons(&turn));
            assert!(
                late.outcomes()
                    .iter()
                    .zip(turn.outcomes())
                    .all(|(late, own)| late == own || is_marked(late))
            );
        }
        assert!(desk.ran().is_empty());
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn many_settled_turns_are_kept_within_four_mib_as_stored() {
    let desk = Desk::stored(|builder| builder);
    for cents in 0..6 {
        let turn = desk.turn(&[("filler", json!({ "bytes": 170_000, "of": "\u{1}" })), pay(cents)]);
        desk.decide(turn.approval().unwrap(), Decision::decline());
        assert!(desk.store.text().len() < FOUR_MIB + 1000);
    }
    assert_eq!(desk.store.json()["settled"].as_array().unwrap().len(), 4);
}
