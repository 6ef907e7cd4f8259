//! A turn of the ledger, as it is stored.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hex::Hex;
use crate::Reason;
use crate::approval::{self, Answer, ApprovalRequest, Binding, Verdict};
use crate::digest::Digest;
use crate::output::CallResult;
use crate::rules::Why;
use crate::session::state::{self, Slot, TurnRecord, TurnSnapshot};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Turn {
    nonce: Hex,
    number: u64,
    sources: usize,
    steps: usize,
    claims: u64,
    lapses_at_ms: u64,
    is_owed: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    stops_at: Option<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    spared_from: Option<u64>,
    requests: Vec<(usize, String)>,
    calls: Vec<Call>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    call_id: String,
    tool: String,
    #[serde(deserialize_with = "Option::deserialize")]
    caller: Option<Box<str>>,
    #[serde(rename = "stage")]
    state: SlotState,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum SlotState {
    Held {
        #[serde(deserialize_with = "Option::deserialize")]
        arguments: Option<String>,
        #[serde(deserialize_with = "Option::deserialize")]
        decided: Option<Box<Decided>>,
    },
    Asked(Box<Request>),
    Running,
    Ended(Ended),
}

/// A conversation's messages hold results in this form too.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ended {
    #[serde(deserialize_with = "Option::deserialize")]
    reason: Option<Reason>,
    text: String,
    #[serde(deserialize_with = "Option::deserialize")]
    error: Option<Box<str>>,
    is_error_visible: bool,
    media: Vec<Media>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    id: String,
    index: usize,
    tool: String,
    why: Why,
    sources: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    preview: Option<String>,
    destinations: Vec<Destination>,
    arguments: Value,
    idempotency_key: String,
    expires_at_ms: u64,
    replay: String,
    declaration: Hex,
    #[serde(deserialize_with = "Option::deserialize")]
    agent_type: Option<String>,
    call: Hex,
    following: Vec<Request>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Destination {
    path: String,
    value: String,
    named_by_user: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Decided {
    asked: Request,
    number: u64,
    decision: Decision,
    #[serde(deserialize_with = "Option::deserialize")]
    by: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    message: Option<String>,
    stop: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Decision {
    Approve,
    Edit(String),
    Decline,
    Unavailable,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Media {
    mime_type: String,
    base64: String,
    #[serde(deserialize_with = "Option::deserialize")]
    name: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    caption: Option<String>,
}

impl Turn {
    pub fn new(turn: &TurnRecord) -> Self {
        let TurnRecord { snapshot, claims, lapses_at_ms, is_owed, stops_at, spared_from, .. } =
            *turn;
        let calls = turn.slots.iter().map(|Slot { call_id, tool, caller, state }| Call {
            call_id: call_id.clone(),
            tool: tool.clone(),
            caller: caller.clone(),
            state: SlotState::new(state),
        });
        Self {
            nonce: Hex(snapshot.nonce),
            number: snapshot.number,
            sources: snapshot.sources,
            steps: snapshot.steps,
            claims,
            lapses_at_ms,
            is_owed,
            stops_at,
            spared_from,
            requests: turn.requests.clone(),
            calls: calls.collect(),
        }
    }

    pub fn restore(self) -> Result<TurnRecord, &'static str> {
        let Self { nonce: Hex(nonce), number, sources, steps, claims, lapses_at_ms, .. } = self;
        let Self { is_owed, stops_at, spared_from, requests, calls, .. } = self;
        let call_ids: Vec<_> = calls.iter().map(|call| call.call_id.clone()).collect();
        let slots = calls.into_iter().enumerate().map(|(index, call)| {
            let Call { call_id, tool, caller, state } = call;
            let state = state.restore(&call_ids)?;
            let is_in_place = match &state {
                state::SlotState::Asked(ApprovalRequest(request)) => {
                    request.binding.index == index
                        && requests.last() == Some(&(index, request.id.clone()))
                }
                state::SlotState::Held { decided: Some(decided), .. } => {
                    decided.request.0.binding.index == index
                }
                _ => true,
            };
            is_in_place.then_some(Slot { call_id, tool, caller, state }).ok_or(NO_CALL)
        });
        let slots = slots.collect::<Result<_, _>>()?;
        let snapshot = TurnSnapshot { nonce, number, sources, steps };
        Ok(TurnRecord {
            snapshot,
            claims,
            lapses_at_ms,
            is_owed,
            stops_at,
            spared_from,
            requests,
            slots,
        })
    }
}

const NO_CALL: &str = "a request is not with its call";

impl SlotState {
    fn new(state: &state::SlotState) -> Self {
        match state {
            state::SlotState::Held { arguments, decided } => Self::Held {
                arguments: arguments.clone(),
                decided: decided.as_deref().map(Decided::new).map(Box::new),
            },
            state::SlotState::Asked(request) => Self::Asked(Box::new(Request::new(request))),
            state::SlotState::Running => Self::Running,
            state::SlotState::Ended(result) => Self::Ended(Ended::new(result)),
        }
    }

    fn restore(self, call_ids: &[String]) -> Result<state::SlotState, &'static str> {
        Ok(match self {
            Self::Held { arguments, decided } => {
                let decided = decided.map(|decided| decided.restore(call_ids).map(Box::new));
                state::SlotState::Held { arguments, decided: decided.transpose()? }
            }
            Self::Asked(request) => state::SlotState::Asked(request.restore(call_ids)?),
            Self::Running => state::SlotState::Running,
            Self::Ended(ended) => state::SlotState::Ended(ended.restore()?),
        })
    }
}

impl Ended {
    pub fn new(result: &CallResult) -> Self {
        Self {
            reason: result.reason,
            text: result.text.clone(),
            error: result.error.clone(),
            is_error_visible: result.is_error_visible,
            media: result.media.iter().map(Media::new).collect(),
        }
    }

    pub fn restore(self) -> Result<CallResult, &'static str> {
        let Self { reason, text, error, is_error_visible, media } = self;
        let media = media.into_iter().map(Media::restore).collect::<Result<_, _>>()?;
        Ok(CallResult { reason, text, error, is_error_visible, media })
    }
}

impl Request {
    fn new(ApprovalRequest(request): &ApprovalRequest) -> Self {
        let destinations = request.destinations.iter().map(|destination| Destination {
            path: destination.path.clone(),
            value: destination.raw_value().to_owned(),
            named_by_user: destination.named_by_user,
        });
        Self {
            id: request.id.clone(),
            index: request.binding.index,
            tool: request.tool.clone(),
            why: request.why,
            sources: request.sources.clone(),
            preview: request.preview.as_ref().map(|preview| preview.raw().to_owned()),
            destinations: destinations.collect(),
            arguments: request.arguments.clone(),
            idempotency_key: request.idempotency_key.clone(),
            expires_at_ms: request.expires_at_ms,
            replay: request.binding.replay.clone(),
            declaration: Hex(request.binding.declaration.0),
            agent_type: request.binding.agent_type.clone(),
            call: Hex(request.binding.call.0),
            following: request.following.iter().map(Self::new).collect(),
        }
    }

    fn restore(self, call_ids: &[String]) -> Result<ApprovalRequest, &'static str> {
        let Self { index, replay, declaration: Hex(declaration), call: Hex(call), .. } = self;
        let destinations = self.destinations.into_iter().map(|stored| {
            approval::Destination::new(stored.path, stored.value, stored.named_by_user)
        });
        let following = self.following.into_iter().map(|request| request.restore(call_ids));
        Ok(ApprovalRequest(Arc::new(approval::Request {
            id: self.id,
            call_id: call_ids.get(index).ok_or(NO_CALL)?.clone(),
            tool: self.tool,
            why: self.why,
            sources: self.sources,
            preview: self.preview.map(approval::Shown::lines),
            destinations: destinations.collect(),
            arguments: self.arguments,
            idempotency_key: self.idempotency_key,
            expires_at_ms: self.expires_at_ms,
            following: following.collect::<Result<_, _>>()?,
            evidence: None,
            binding: Binding {
                index,
                replay,
                declaration: Digest(declaration),
                agent_type: self.agent_type,
                call: Digest(call),
            },
        })))
    }
}

impl Decided {
    fn new(state::Decided { request, answer, decision }: &state::Decided) -> Self {
        Self {
            asked: Request::new(request),
            number: *decision,
            decision: Decision::new(&answer.verdict),
            by: answer.by.clone(),
            message: answer.message.clone(),
            stop: answer.stop,
        }
    }

    fn restore(self, call_ids: &[String]) -> Result<state::Decided, &'static str> {
        let Self { asked, number, decision, by, message, stop } = self;
        let answer = Answer { verdict: decision.restore(), by, message, stop, error: None };
        Ok(state::Decided { request: asked.restore(call_ids)?, answer, decision: number })
    }
}

impl Decision {
    pub fn new(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approve,
            Verdict::Edit(arguments) => Self::Edit(arguments.clone()),
            Verdict::Decline => Self::Decline,
            Verdict::Unavailable | Verdict::Defer => Self::Unavailable,
        }
    }

    pub fn restore(self) -> Verdict {
        match self {
            Self::Approve => Verdict::Approve,
            Self::Edit(arguments) => Verdict::Edit(arguments),
            Self::Decline => Verdict::Decline,
            Self::Unavailable => Verdict::Unavailable,
        }
    }
}

impl Media {
    fn new(media: &crate::Media) -> Self {
        Self {
            mime_type: media.mime_type().to_owned(),
            base64: media.base64(),
            name: media.file_name().map(Into::into),
            caption: media.caption_text().map(Into::into),
        }
    }

    fn restore(self) -> Result<crate::Media, &'static str> {
        let bytes = BASE64_STANDARD.decode(self.base64).map_err(|_| "a medium is not base64")?;
        let media = crate::Media::new(self.mime_type, bytes);
        let media = self.name.into_iter().fold(media, crate::Media::name);
        Ok(self.caption.into_iter().fold(media, crate::Media::caption))
    }
}
