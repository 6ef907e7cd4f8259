//! What has become of the requests of the turn under way.

use std::collections::BTreeSet;
use std::iter::once;

use crate::conversation::history::OpenTurn;
use crate::session::state::{Closure, Phase, Settled, SlotState, State, Thread, TurnRecord};
use crate::sys::clock;
use crate::{ApprovalRequest, Reason};

/// The turn whose results the log lacks, as it stands.
pub(crate) fn open_turn(state: &State, thread: &Thread) -> Option<OpenTurn> {
    let Phase::Calling(snapshot) = thread.phase else { return None };
    let mut turns = state.ledger.open().chain(state.ledger.settled());
    let turn = turns.find(|turn| turn.snapshot == snapshot)?;
    let stands = snapshot.number > state.interrupted_through;
    let waiting = turn.request().filter(|request| stands && !has_expired(request));
    // A withdrawal gets its time when the turn is logged.
    let mut requests = all_closed(thread, turn, None);
    if let Some(waiting) = waiting {
        requests.retain(|settled| question(waiting).all(|own| own.id() != settled.request));
    }
    Some(OpenTurn { snapshot, requests })
}

/// Every request of the turn, if those without an answer are taken back at `at_ms`.
pub(super) fn all_closed(thread: &Thread, turn: &TurnRecord, at_ms: Option<u64>) -> Vec<Settled> {
    let waiting = turn.request().into_iter().flat_map(|request| take_back(request, at_ms));
    // The driver ends a request that its approver does not answer.
    let unanswered = turn.requests.iter().cloned().map(|(index, request)| {
        let closure = match turn.slots.get(index).map(|slot| &slot.state) {
            Some(SlotState::Ended(result)) if result.reason == Some(Reason::ApprovalExpired) => {
                Closure::Expired
            }
            _ => Closure::Withdrawn,
        };
        Settled { index, request, closure, at_ms }
    });
    let mut seen = BTreeSet::new();
    let all = thread.settled.iter().cloned().chain(waiting).chain(unanswered);
    all.filter(|settled| seen.insert(settled.request.clone())).collect()
}

/// Closes a request and those that follow it, without an answer. One that has expired did so at its
/// own time, however late that is noticed.
pub(super) fn take_back(
    request: &ApprovalRequest,
    at_ms: Option<u64>,
) -> impl Iterator<Item = Settled> {
    let (closure, at_ms) = match has_expired(request) {
        true => (Closure::Expired, Some(request.0.expires_at_ms)),
        false => (Closure::Withdrawn, at_ms),
    };
    question(request).map(move |request| Settled::new(request, closure.clone(), at_ms))
}

pub(super) fn has_expired(request: &ApprovalRequest) -> bool {
    request.0.expires_at_ms <= clock::now()
}

fn question(request: &ApprovalRequest) -> impl Iterator<Item = &ApprovalRequest> {
    once(request).chain(request.following())
}
