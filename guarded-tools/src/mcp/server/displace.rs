//! Makes room for a caller's new request when clients that have left hold all of its places.

use super::waiting::{FULL, WaitingRoom};
use crate::output::CallResult;
use crate::session::guard::Guard;
use crate::session::state::{MAX_WAITING, NO_PLACE, State};
use crate::sys::clock;
use crate::{Agent, ApprovalRequest, Outcome, Reason, Session};

/// A request keeps its place for at least this fraction of `approval_ttl`: 30 s by default.
const GRACE_DIVISOR: u32 = 20;

/// Calls a tool, and calls it again if its request finds no place and one can be freed.
///
/// Only the session knows whether a call asks, so nobody is displaced before it has said so.
pub(super) async fn call<A: Agent>(
    session: &Session<A>,
    room: &WaitingRoom,
    tool: &str,
    arguments: &str,
) -> Outcome {
    loop {
        let mut outcome = session.call(tool, arguments).await;
        let found_no_place = outcome.reason() == Some(Reason::ApprovalUnavailable)
            && outcome.error() == Some(NO_PLACE);
        if !found_no_place {
            return outcome;
        } else if !make_room(&session.guard, room).await {
            *outcome.result = CallResult::saying(Reason::ApprovalUnavailable, Some(FULL));
            return outcome;
        }
    }
}

/// Lets one of the session's requests expire early if need be, and says whether a place is free.
///
/// A request whose client has hung up goes first. A 2026-07-28 client holds no connection while its
/// user decides, and a lost network closes none, so failing that the oldest goes once its grace is
/// over. The host's approver does not depend on the client, so age alone takes nothing from it.
async fn make_room(guard: &Guard, room: &WaitingRoom) -> bool {
    let (hung_up, ttl) = (room.hung_up(), guard.settings.approval_ttl);
    let asks_client = guard.settings.approver.is_none();
    let (expiry_of_a_new_one, grace) = (clock::time(clock::after(ttl)), ttl / GRACE_DIVISOR);
    let is_overdue = move |request: &&ApprovalRequest| {
        let age = expiry_of_a_new_one.duration_since(request.expires_at());
        asks_client && age.is_ok_and(|age| age >= grace)
    };
    let displace = move |state: &mut State| {
        if state.ledger.waiting().count() < MAX_WAITING {
            return Some((None, Vec::new()));
        }
        let left = state.ledger.waiting().find(|request| hung_up.contains(request.id()));
        let id = left.or_else(|| state.ledger.waiting().find(is_overdue))?.id().to_owned();
        state.ledger.abandon(state.ledger.waiting_on(&id)?.lease());
        Some((Some(id), state.ledger.sweep(clock::now())))
    };
    let Ok(Some((displaced, closed))) = guard.with_ledger(displace).await else { return false };
    guard.report_closed(&closed);
    if let Some(id) = displaced {
        room.release(&id);
    }
    true
}
