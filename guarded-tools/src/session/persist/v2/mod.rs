//! Format 2 of a session's record: the state of format 1, and beside it what that cannot hold.
//!
//! A released revision never changes. A later one gets the next number, and is `NewerRecord` here.

mod calls;
mod grants;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::calls::Call;
use self::grants::{Permit, Plans};
use super::v1::{self, Hex};
use crate::session::state::{self, Permits};

pub(super) const FORMAT: u64 = 2;
pub(super) const REVISION: u64 = 1;

/// Why a record that has the right keys still cannot be read.
type Damage = &'static str;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record<'a> {
    format: u64,
    revision: u64,
    agent: Cow<'a, str>,
    instance: Hex,
    state: v1::State<'a>,
    additions: Additions<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Additions<'a> {
    permits: Vec<Permit>,
    plans: Plans,
    /// In the order of their turns.
    calls: Vec<Call<'a>>,
}

impl<'a> Additions<'a> {
    /// `None` if format 1 can hold the whole state.
    pub fn of(state: &'a state::State) -> Option<Self> {
        let turns = || state.ledger.open().chain(state.ledger.settled());
        let calls = turns().enumerate().flat_map(|(turn, record)| {
            record
                .slots
                .iter()
                .enumerate()
                .filter_map(move |(index, slot)| Call::of(turn, index, slot))
        });
        let additions = Self {
            permits: state.permits.0.iter().map(Permit::new).collect(),
            plans: Plans::new(&state.plans),
            calls: calls.collect(),
        };
        let fits_format_1 = additions.permits.is_empty()
            && additions.plans.is_empty()
            && additions.calls.is_empty()
            && turns().flat_map(|turn| &turn.slots).all(|slot| v1::has_words_for(&slot.stage));
        (!fits_format_1).then_some(additions)
    }
}

impl<'a> Record<'a> {
    pub fn new(
        v1::Record { agent, instance, state, .. }: v1::Record<'a>,
        additions: Additions<'a>,
    ) -> Self {
        Self { format: FORMAT, revision: REVISION, agent, instance, state, additions }
    }

    pub fn into_parts(self) -> Result<(String, u128, state::State), Damage> {
        let Additions { permits, plans, calls } = self.additions;
        let (mut calls, mut amended) = (calls.into_iter().peekable(), Ok(()));
        let mut state = self.state.restore(|position, turn| {
            while let Some(call) = calls.next_if(|call| call.turn == position) {
                amended = amended.and(call.amend(turn));
            }
        });
        amended?;
        if calls.next().is_some() {
            return Err("an addition belongs to no turn");
        }
        state.permits =
            Permits(permits.into_iter().map(Permit::restore).collect::<Result<_, _>>()?);
        state.plans = plans.restore()?;
        Ok((self.agent.into_owned(), self.instance.0, state))
    }
}
