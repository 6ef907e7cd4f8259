//! A conversation's turn. It is in the ledger from before its first call until the conversation has
//! logged its results, so a crash at any point leaves a true account of each call.

use std::sync::Arc;

use super::drive::{drive, held_calls};
use super::progress::Progress;
use crate::output::{ToolCall, Turn};
use crate::session::call::{OwnedCall, TurnContext};
use crate::session::guard::Guard;
use crate::session::state::{Lease, Slot, SlotState, State, TurnRecord, TurnSnapshot};

/// Counts the turn's steps, and puts it in the ledger with none of its calls started.
pub(crate) fn enter(
    state: &mut State,
    nonce: u128,
    max_steps: Option<usize>,
    calls: &[ToolCall],
) -> TurnSnapshot {
    let snapshot = state.arrive(nonce, calls.len(), max_steps);
    let slots = calls.iter().map(|call| Slot {
        call_id: call.id.clone(),
        tool: call.name.clone(),
        caller: call.caller.clone(),
        state: SlotState::Held { arguments: None, decided: None },
    });
    state.ledger.ask(TurnRecord {
        snapshot,
        claims: 0,
        lapses_at_ms: 1,
        is_owed: false,
        stops_at: None,
        spared_from: None,
        requests: Vec::new(),
        slots: slots.collect(),
    });
    snapshot
}

/// Runs the calls of a turn that has just been [entered](enter).
pub(crate) async fn run(guard: &Arc<Guard>, snapshot: TurnSnapshot, calls: &[ToolCall]) -> Turn {
    let calls: Vec<_> = calls.iter().map(|call| OwnedCall::new(call.clone(), guard)).collect();
    let mut turn = Progress::new(guard, &calls, TurnContext::new(guard, calls.len()));
    turn.context.snapshot = Some(snapshot);
    turn.hold(Some(Lease { turn: snapshot, claims: 0 }));
    drive(&mut turn).await
}

/// Goes on with a turn whose request was taken back. The call at `index` takes its stages again.
pub(crate) async fn ask_anew(guard: &Arc<Guard>, record: TurnRecord, index: usize) -> Turn {
    let calls = held_calls(&record);
    let mut turn = Progress::new(guard, &calls, TurnContext::new(guard, 0));
    turn.resume_at(index, record, Vec::new());
    drive(&mut turn).await
}
