//! The same conversation with plans and without, answered by the same human.

use std::collections::HashSet;

use fastrand::Rng;
use guarded_tools::{
    ApprovalRequest, Decision, EventKind, Permit, SessionBuilder, ToolCall, block_on,
};
use serde_json::json;

use crate::shop::{Desk, Shop};

const PATHS: [&str; 3] = ["src/a", "src/b", "etc/c"];
const SINKS: [&str; 4] = ["save", "shell", "refund", "mark"];

/// Approves every new plan, and every other call by its number.
async fn human(request: ApprovalRequest) -> Decision {
    match request.call_id().parse::<u32>() {
        Ok(number) if number % 2 == 1 => Decision::unavailable(),
        _ => Decision::approve(),
    }
}

fn plan(rng: &mut Rng) -> ToolCall {
    let steps = (0..rng.usize(..5)).map(|_| match rng.choice(SINKS).unwrap() {
        "save" => json!({ "tool": "save", "where": [{ "argument": "path", "one_of": [rng.choice(PATHS)] }] }),
        tool => json!({ "tool": tool, "times": rng.u8(1..4) }),
    });
    let steps = Some(steps.collect::<Vec<_>>()).filter(|_| rng.u8(..5) > 0);
    ToolCall::new(
        "plan",
        "declare_plan",
        json!({ "no_plan": steps.is_none(), "steps": steps }).to_string(),
    )
}

fn call(rng: &mut Rng, number: u32) -> ToolCall {
    let (tool, arguments) = match rng.u8(..9) {
        0 => ("ticket", json!({})),
        1..4 => ("save", json!({ "path": rng.choice(PATHS) })),
        4 | 5 => ("shell", json!({ "command": rng.choice(["ls", "rm"]) })),
        6 | 7 => ("refund", json!({ "cents": rng.u8(..) })),
        _ => ("mark", json!({ "order": 1 })),
    };
    ToolCall::new(number.to_string(), tool, arguments.to_string())
}

fn started(desk: &Desk) -> HashSet<String> {
    let events = desk.events(EventKind::Started);
    events
        .iter()
        .filter(|event| SINKS.contains(&event.tool()))
        .map(|event| event.call_id().to_owned())
        .collect()
}

/// The model declares a plan first, and the permit has no budget. Otherwise a refusal would spare
/// the planned session an exposure or a use, and the two would no longer be the same session.
#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn a_session_with_a_plan_never_runs_a_sink_that_it_would_not_run_without() {
    let (mut ran, mut refused) = (0, 0);
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let planning = move |builder: SessionBuilder<Shop>| match seed % 2 {
            0 => builder.approver(human).planning(),
            _ => builder.approver(human).fixed_plan(),
        };
        let planned =
            if seed % 10 < 2 { Desk::stored(planning) } else { Desk::in_memory(planning) };
        let free = Desk::in_memory(|builder| builder.approver(human));
        let both = [&planned, &free];
        if rng.bool() {
            both.iter()
                .for_each(|desk| drop(desk.permit(Permit::new("save").under("path", "src"))));
        }
        for turn in 0..12 {
            let mut calls: Vec<_> =
                (0..rng.u32(1..4)).map(|n| call(&mut rng, turn * 4 + n)).collect();
            if turn % 4 == 0 {
                both.iter().for_each(|desk| desk.hear("Next task."));
            }
            if turn % 4 == 0 || rng.u8(..4) == 0 {
                calls.insert(0, plan(&mut rng));
            }
            if rng.u8(..10) == 0 {
                block_on(
                    planned
                        .session()
                        .plan(rng.choose_multiple(SINKS, 3).into_iter().map(Permit::new)),
                )
                .unwrap();
            }
            both.iter().for_each(|desk| drop(block_on(desk.session().call_all(&calls))));
        }
        let (with, without) = (started(&planned), started(&free));
        assert!(with.is_subset(&without), "seed {seed}: {:?}", with.difference(&without));
        (ran, refused) = (ran + with.len(), refused + without.len() - with.len());
    }
    assert!(ran > 500 && refused > 500, "only {ran} ran and {refused} were refused");
}
