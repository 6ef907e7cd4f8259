//! Format 1 of a session's record. It is released, so these types never change.
//!
//! An `Option` has `deserialize_with`, because serde would else read a lost key as `None`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::Reason;
use crate::digest::Digest;
use crate::session::approval::{self, ApprovalRequest, Binding};
use crate::session::output::CallResult;
use crate::session::rules::Why;
use crate::session::state;

pub(super) const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record<'a> {
    pub format: u64,
    pub agent: Cow<'a, str>,
    pub instance: Hex,
    pub state: State<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State<'a> {
    sources: Cow<'a, [String]>,
    #[serde(deserialize_with = "Option::deserialize")]
    only: Option<Cow<'a, BTreeSet<String>>>,
    shut: Cow<'a, BTreeSet<String>>,
    turns: u64,
    steps: usize,
    tries: Cow<'a, BTreeMap<String, u64>>,
    declined: Vec<Hex>,
    user_text: Cow<'a, str>,
    ledger: Ledger<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ledger<'a> {
    open: Vec<Turn<'a>>,
    settled: Vec<Turn<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn<'a> {
    arrival: Arrival,
    claims: u64,
    lapses_at_ms: u64,
    slots: Vec<Slot<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Arrival {
    nonce: Hex,
    number: u64,
    sources: usize,
    steps: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Slot<'a> {
    call_id: Cow<'a, str>,
    tool: Cow<'a, str>,
    #[serde(deserialize_with = "Option::deserialize")]
    approval_id: Option<Cow<'a, str>>,
    stage: Stage<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Stage<'a> {
    Held {
        #[serde(deserialize_with = "Option::deserialize")]
        arguments: Option<Cow<'a, str>>,
    },
    Asked(Box<Asked<'a>>),
    Running,
    Ended {
        #[serde(deserialize_with = "Option::deserialize")]
        reason: Option<Reason>,
        text: Cow<'a, str>,
        #[serde(deserialize_with = "Option::deserialize")]
        error: Option<Cow<'a, str>>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asked<'a> {
    request: Request<'a>,
    replay: Cow<'a, str>,
    declaration: Hex,
    call: Hex,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request<'a> {
    id: Cow<'a, str>,
    tool: Cow<'a, str>,
    why: Why,
    sources: Cow<'a, [String]>,
    #[serde(deserialize_with = "Option::deserialize")]
    preview: Option<Cow<'a, str>>,
    destinations: Vec<Destination<'a>>,
    arguments: Cow<'a, Value>,
    idempotency_key: Cow<'a, str>,
    expires_at_ms: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Destination<'a> {
    path: Cow<'a, str>,
    value: Cow<'a, str>,
    named_by_user: bool,
}

/// A `u128` as text, since not every JSON reader keeps so large a number.
#[derive(Clone, Copy)]
pub(super) struct Hex(pub u128);

/// Whether a reader of format 1 knows the reason and the cause of a request in this stage.
pub(super) fn has_words_for(stage: &state::Stage) -> bool {
    match stage {
        state::Stage::Asked(request) => {
            matches!(request.why(), Why::Irreversible | Why::ExternalData)
        }
        // New reasons are declared after the last one of format 1.
        state::Stage::Ended(result) => {
            result.reason.is_none_or(|reason| reason as u8 <= Reason::StoreUnavailable as u8)
        }
        state::Stage::Held { .. } | state::Stage::Running => true,
    }
}

impl<'a> Record<'a> {
    pub fn new(agent: &'a str, instance: u128, state: &'a state::State) -> Self {
        let state = State {
            sources: Cow::Borrowed(&state.sources),
            only: state.only.as_ref().map(Cow::Borrowed),
            shut: Cow::Borrowed(&state.shut),
            turns: state.turns,
            steps: state.steps,
            tries: Cow::Borrowed(&state.tries),
            declined: state.declined.iter().map(|digest| Hex(digest.0)).collect(),
            user_text: Cow::Borrowed(&state.user_text.0),
            ledger: Ledger {
                open: state.ledger.open().map(Turn::new).collect(),
                settled: state.ledger.settled().map(Turn::new).collect(),
            },
        };
        Self { format: FORMAT, agent: agent.into(), instance: Hex(instance), state }
    }

    pub fn into_parts(self) -> (String, u128, state::State) {
        (self.agent.into_owned(), self.instance.0, self.state.restore(|_, _| {}))
    }
}

impl State<'_> {
    /// `amend` gets each turn with its position among the open and then the settled ones.
    pub fn restore(self, mut amend: impl FnMut(usize, &mut state::TurnRecord)) -> state::State {
        let mut positions = 0..;
        let mut restore = |turns: Vec<Turn>| {
            let restored = turns.into_iter().zip(&mut positions).map(|(turn, position)| {
                let mut turn = turn.restore();
                amend(position, &mut turn);
                turn
            });
            restored.collect()
        };
        let (open, settled) = (restore(self.ledger.open), restore(self.ledger.settled));
        state::State {
            sources: self.sources.into_owned(),
            only: self.only.map(Cow::into_owned),
            shut: self.shut.into_owned(),
            turns: self.turns,
            steps: self.steps,
            tries: self.tries.into_owned(),
            declined: self.declined.into_iter().map(|hex| Digest(hex.0)).collect(),
            user_text: state::UserText(self.user_text.into_owned()),
            ledger: state::Ledger::from_turns(open, settled),
            ..state::State::default()
        }
    }
}

impl<'a> Turn<'a> {
    fn new(turn: &'a state::TurnRecord) -> Self {
        let state::TurnSnapshot { nonce, number, sources, steps } = turn.snapshot;
        Self {
            arrival: Arrival { nonce: Hex(nonce), number, sources, steps },
            claims: turn.claims,
            lapses_at_ms: turn.lapses_at_ms,
            slots: turn.slots.iter().map(Slot::new).collect(),
        }
    }

    fn restore(self) -> state::TurnRecord {
        let Arrival { nonce: Hex(nonce), number, sources, steps } = self.arrival;
        state::TurnRecord {
            snapshot: state::TurnSnapshot { nonce, number, sources, steps },
            claims: self.claims,
            lapses_at_ms: self.lapses_at_ms,
            slots: self.slots.into_iter().zip(0..).map(|(slot, at)| slot.restore(at)).collect(),
        }
    }
}

impl<'a> Slot<'a> {
    fn new(slot: &'a state::Slot) -> Self {
        let stage = match &slot.stage {
            state::Stage::Held { arguments, .. } => {
                Stage::Held { arguments: arguments.as_deref().map(Into::into) }
            }
            state::Stage::Asked(request) => Stage::Asked(Box::new(Asked::new(request))),
            state::Stage::Running => Stage::Running,
            state::Stage::Ended(CallResult { reason, text, error, .. }) => Stage::Ended {
                reason: *reason,
                text: text.into(),
                error: error.as_deref().map(Into::into),
            },
        };
        let approval_id = slot.approval_id.as_deref().map(Into::into);
        Self {
            call_id: slot.call_id.as_str().into(),
            tool: slot.tool.as_str().into(),
            approval_id,
            stage,
        }
    }

    fn restore(self, index: usize) -> state::Slot {
        let stage = match self.stage {
            Stage::Held { arguments } => {
                state::Stage::Held { arguments: arguments.map(Into::into), decided: None }
            }
            Stage::Asked(asked) => state::Stage::Asked(asked.restore(index, &self.call_id)),
            Stage::Running => state::Stage::Running,
            Stage::Ended { reason, text, error } => {
                let (text, error) = (text.into(), error.map(Into::into));
                state::Stage::Ended(CallResult { reason, text, error, media: Box::default() })
            }
        };
        state::Slot {
            call_id: self.call_id.into(),
            tool: self.tool.into(),
            caller: None,
            approval_id: self.approval_id.map(Into::into),
            stage,
        }
    }
}

impl<'a> Asked<'a> {
    pub fn new(ApprovalRequest(request): &'a ApprovalRequest) -> Self {
        let destinations = request.destinations.iter().map(|destination| Destination {
            path: destination.path().into(),
            value: destination.value().into(),
            named_by_user: destination.named_by_user(),
        });
        Self {
            request: Request {
                id: request.id.as_str().into(),
                tool: request.tool.as_str().into(),
                why: request.why,
                sources: Cow::Borrowed(&request.sources),
                preview: request.preview.as_deref().map(Into::into),
                destinations: destinations.collect(),
                arguments: Cow::Borrowed(&request.arguments),
                idempotency_key: request.idempotency_key.as_str().into(),
                expires_at_ms: request.expires_at_ms,
            },
            replay: request.binding.replay.as_str().into(),
            declaration: Hex(request.binding.declaration.0),
            call: Hex(request.binding.call.0),
        }
    }

    pub fn restore(self, index: usize, call_id: &str) -> ApprovalRequest {
        let Self { request, replay, declaration, call } = self;
        let destinations = request.destinations.into_iter().map(|stored| approval::Destination {
            path: stored.path.into(),
            value: stored.value.into(),
            named_by_user: stored.named_by_user,
        });
        let (declaration, call) = (Digest(declaration.0), Digest(call.0));
        ApprovalRequest(Arc::new(approval::Request {
            id: request.id.into(),
            call_id: call_id.to_owned(),
            tool: request.tool.into(),
            why: request.why,
            sources: request.sources.into(),
            preview: request.preview.map(Into::into),
            destinations: destinations.collect(),
            arguments: request.arguments.into_owned(),
            idempotency_key: request.idempotency_key.into(),
            expires_at_ms: request.expires_at_ms,
            following: Vec::new(),
            binding: Binding { index, replay: replay.into(), declaration, call },
        }))
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:032x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        u128::from_str_radix(&text, 16).map(Self).map_err(de::Error::custom)
    }
}
