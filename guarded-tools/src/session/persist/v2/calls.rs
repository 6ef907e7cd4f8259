//! What format 2 adds to a call in the ledger.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::Damage;
use crate::session::approval::{Answer, Verdict};
use crate::session::persist::v1::Asked;
use crate::session::state::{self, Slot, Stage, TurnRecord};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Call<'a> {
    /// The turn's position among the open and then the settled ones.
    pub turn: usize,
    index: usize,
    #[serde(deserialize_with = "Option::deserialize")]
    caller: Option<Cow<'a, str>>,
    following: Vec<Following<'a>>,
    #[serde(deserialize_with = "Option::deserialize")]
    decided: Option<Decided<'a>>,
    media: Vec<Media<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Following<'a> {
    index: usize,
    asked: Asked<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Decided<'a> {
    asked: Asked<'a>,
    decision: Decision<'a>,
    #[serde(deserialize_with = "Option::deserialize")]
    by: Option<Cow<'a, str>>,
    #[serde(deserialize_with = "Option::deserialize")]
    message: Option<Cow<'a, str>>,
    stop: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision<'a> {
    Approve,
    Edit(Cow<'a, str>),
    Decline,
    Unavailable,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Media<'a> {
    mime_type: Cow<'a, str>,
    base64: String,
    #[serde(deserialize_with = "Option::deserialize")]
    name: Option<Cow<'a, str>>,
    #[serde(deserialize_with = "Option::deserialize")]
    caption: Option<Cow<'a, str>>,
}

impl<'a> Call<'a> {
    /// `None` if format 1 holds all of the slot.
    pub fn of(turn: usize, index: usize, slot: &'a Slot) -> Option<Self> {
        let caller = slot.caller.as_deref().map(Into::into);
        let (following, decided, media) = Default::default();
        let mut call = Self { turn, index, caller, following, decided, media };
        match &slot.stage {
            Stage::Held { decided, .. } => call.decided = decided.as_deref().map(Decided::new),
            Stage::Asked(request) => {
                let following = request.following().iter().map(|request| Following {
                    index: request.0.binding.index,
                    asked: Asked::new(request),
                });
                call.following = following.collect();
            }
            Stage::Running => {}
            Stage::Ended(result) => call.media = result.media.iter().map(Media::new).collect(),
        }
        let adds = call.caller.is_some() || call.decided.is_some();
        (adds || !call.following.is_empty() || !call.media.is_empty()).then_some(call)
    }

    pub fn amend(self, turn: &mut TurnRecord) -> Result<(), Damage> {
        const NO_CALL: Damage = "an addition belongs to no call";
        let following = self.following.into_iter().map(|Following { index, asked }| {
            Ok(asked.restore(index, &turn.slots.get(index).ok_or(NO_CALL)?.call_id))
        });
        let following = following.collect::<Result<_, Damage>>()?;
        let slot = turn.slots.get_mut(self.index).ok_or(NO_CALL)?;
        slot.caller = self.caller.map(Into::into);
        match &mut slot.stage {
            Stage::Held { decided, .. } => {
                *decided =
                    self.decided.map(|stored| stored.restore(self.index, &slot.call_id).into());
            }
            Stage::Asked(request) => {
                let request = Arc::get_mut(&mut request.0).expect("the request was just read");
                request.following = following;
            }
            Stage::Running => {}
            Stage::Ended(result) => {
                result.media =
                    self.media.into_iter().map(Media::restore).collect::<Result<_, _>>()?;
            }
        }
        Ok(())
    }
}

impl<'a> Decided<'a> {
    fn new(state::Decided { request, answer }: &'a state::Decided) -> Self {
        Self {
            asked: Asked::new(request),
            decision: match &answer.verdict {
                Verdict::Approve => Decision::Approve,
                Verdict::Edit(arguments) => Decision::Edit(arguments.into()),
                Verdict::Decline => Decision::Decline,
                Verdict::Unavailable | Verdict::Defer | Verdict::Interrupt => Decision::Unavailable,
            },
            by: answer.by.as_deref().map(Into::into),
            message: answer.message.as_deref().map(Into::into),
            stop: answer.stop,
        }
    }

    fn restore(self, index: usize, call_id: &str) -> state::Decided {
        let answer = Answer {
            verdict: match self.decision {
                Decision::Approve => Verdict::Approve,
                Decision::Edit(arguments) => Verdict::Edit(arguments.into()),
                Decision::Decline => Verdict::Decline,
                Decision::Unavailable => Verdict::Unavailable,
            },
            by: self.by.map(Into::into),
            message: self.message.map(Into::into),
            stop: self.stop,
            error: None,
        };
        state::Decided { request: self.asked.restore(index, call_id), answer }
    }
}

impl<'a> Media<'a> {
    fn new(media: &'a crate::Media) -> Self {
        Self {
            mime_type: media.mime_type().into(),
            base64: media.base64(),
            name: media.file_name().map(Into::into),
            caption: media.caption_text().map(Into::into),
        }
    }

    fn restore(self) -> Result<crate::Media, Damage> {
        let bytes = BASE64_STANDARD.decode(self.base64).map_err(|_| "a medium is not base64")?;
        let media = self
            .name
            .into_iter()
            .fold(crate::Media::new(self.mime_type, bytes), crate::Media::name);
        Ok(self.caption.into_iter().fold(media, crate::Media::caption))
    }
}
