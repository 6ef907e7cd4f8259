//! The questions that a turn's later calls would have, as things stand.

use super::progress::Progress;
use crate::session::call::stages::foresee;
use crate::session::call::{Call, NewRequest};
use crate::session::persist::Unsaved;
use crate::session::state::State;

const MAX_FOLLOWING: usize = 64;

pub(super) async fn look_ahead(turn: &Progress<'_>) -> Result<Vec<NewRequest>, Unsaved> {
    let (asking, mut following) = (turn.next(), Vec::new());
    if !turn.guard.settings.look_ahead || asking + 1 == turn.calls.len() {
        return Ok(following);
    }
    let mut forecast = turn.guard.state.read(State::forecast).await?;
    for index in (asking..turn.calls.len()).filter(|&index| turn.runs_alone(index)) {
        let sent = turn.calls[index].sent(index);
        let mut call = Call::without_span(turn.guard, sent, turn.context.snapshot);
        let may_ask = index > asking && !turn.decided.contains_key(&index);
        following.extend(foresee(&mut call, turn.context.interrupts, &mut forecast, may_ask).await);
        if following.len() == MAX_FOLLOWING {
            break;
        }
    }
    Ok(following)
}
