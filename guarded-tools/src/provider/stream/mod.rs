//! Adds a stream's events up to the response that would have come without streaming.
//!
//! That response is then read like any other, so one piece of code judges both.

mod anthropic;
mod bedrock;
mod blocks;
mod chat_calls;
mod draft;
mod fields;
mod gemini;
mod gemini_interactions;
mod openai_chat;
mod openai_responses;

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use self::fields::Fields;
use super::spoken::Spoken;
use super::wire::{self, Raw};
use super::{Provider, Reply, size};
use crate::{Error, ErrorKind};

/// Events repeat much that is not kept, so the limits apply to what they add up to. That is measured
/// each time that this many bytes of events have come.
const MEASURE_EVERY: usize = 1 << 20;

/// One streamed response, from [`Provider::stream`].
///
/// ```
/// use guarded_tools::{Provider, ToolCall};
///
/// let mut stream = Provider::OpenAiChat.stream();
/// let mut shown = String::new();
/// for event in [
///     r#"{"choices": [{"delta": {"role": "assistant", "content": "One mo"}}]}"#,
///     r#"{"choices": [{"delta": {"content": "ment."}}]}"#,
///     r#"{"choices": [{"delta": {"tool_calls": [
///         {"index": 0, "id": "call_1", "function": {"name": "add", "arguments": "{\"a\":"}}]}}]}"#,
///     r#"{"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": "2}"}}]}}]}"#,
///     r#"{"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}"#,
///     "[DONE]",
/// ] {
///     shown += &stream.push(event)?;
/// }
/// let reply = stream.finish()?;
///
/// assert_eq!((&*shown, reply.text()), ("One moment.", "One moment."));
/// assert_eq!(reply.calls(), [ToolCall::new("call_1", "add", r#"{"a":2}"#)]);
/// # Ok::<(), guarded_tools::Error>(())
/// ```
pub struct ReplyStream {
    provider: Provider,
    events: Box<dyn Events>,
    hasher: DefaultHasher,
    spoken: Spoken,
    has_spoken: bool,
    /// The bytes of the events since the limits were last checked.
    unmeasured: usize,
    failure: Option<(ErrorKind, String)>,
}

/// One API's events, so far.
trait Events: Send + Sync {
    /// Takes an event that is no error, and gives the text for the user in it.
    fn push(&mut self, event: Raw) -> Result<String, Error>;

    /// Takes `[DONE]`.
    fn done(&mut self) {}

    /// Whether the event that ends a turn has come.
    fn has_ended(&self) -> bool;

    /// The response. It has all that is kept, so that the limits on it bound the stream.
    fn body(&self) -> String;
}

impl ReplyStream {
    pub(super) fn new(provider: Provider) -> Self {
        let events: Box<dyn Events> = match provider {
            Provider::OpenAiResponses => Box::new(openai_responses::Response::default()),
            Provider::OpenAiChat => Box::new(openai_chat::Completion::default()),
            Provider::Anthropic => Box::new(anthropic::Message::default()),
            Provider::Gemini => Box::new(gemini::Response::default()),
            Provider::GeminiInteractions => Box::new(gemini_interactions::Interaction::default()),
            Provider::Bedrock => Box::new(bedrock::Message::default()),
            Provider::Mcp => Box::new(Single::default()),
        };
        let (hasher, spoken) = Default::default();
        Self { provider, events, hasher, spoken, has_spoken: false, unmeasured: 0, failure: None }
    }

    /// Takes one event's data, and returns the new text for the user, which is often empty.
    ///
    /// The data is what follows `data:` in a server-sent event, `[DONE]` included, or a Bedrock
    /// event as JSON. Events of an unknown type are passed over.
    ///
    /// # Errors
    ///
    /// If the event is the API's error or is malformed, or if the turn has passed the limits of
    /// [`Provider::parse`]. Stop reading then: every later call gives the same error.
    pub fn push(&mut self, event: &str) -> Result<String, Error> {
        self.check()?;
        self.take(event).map_err(|error| {
            let error = wire::expecting("an event", self.provider, error);
            self.failure = Some((error.kind(), error.to_string()));
            error
        })
    }

    /// The [`Reply`] that [`Provider::parse`] gives for the same turn.
    ///
    /// # Errors
    ///
    /// As `parse` and [`push`](Self::push), and [`ErrorKind::ReplyCutOff`] if the stream ended
    /// before the turn did.
    pub fn finish(self) -> Result<Reply, Error> {
        self.check()?;
        if !self.events.has_ended() {
            return Err(wire::cut_off("the stream ended early"));
        }
        self.reply()
    }

    fn check(&self) -> Result<(), Error> {
        self.failure.as_ref().map_or(Ok(()), |(kind, message)| Err(Error::new(*kind, message)))
    }

    fn take(&mut self, event: &str) -> Result<String, Error> {
        size::check_bytes(event.len())?;
        let had_ended = self.events.has_ended();
        let mut text = self.add(event).map(|text| self.spoken.push(&text))?;
        self.measure(event.len())?;
        // The text may have looked like the start of reasoning, or have come only with the end.
        if !had_ended && self.events.has_ended() && !self.has_spoken && text.is_empty() {
            text = self.reply().map(|reply| reply.text).unwrap_or_default();
            if !text.is_empty() {
                self.spoken.release();
            }
        }
        self.has_spoken |= !text.is_empty();
        Ok(text)
    }

    fn add(&mut self, event: &str) -> Result<String, Error> {
        match event.trim() {
            "" => {}
            "[DONE]" => self.events.done(),
            event => {
                size::check_values(event)?;
                event.hash(&mut self.hasher);
                let event = wire::json(event, "pass only what follows `data:`")?;
                return wire::unless_error(event, || self.events.push(event));
            }
        }
        Ok(String::new())
    }

    fn measure(&mut self, added: usize) -> Result<(), Error> {
        self.unmeasured += added;
        if self.unmeasured < MEASURE_EVERY {
            return Ok(());
        }
        self.unmeasured = 0;
        let body = self.events.body();
        size::check_bytes(body.len()).and_then(|()| size::check_values(&body))
    }

    fn reply(&self) -> Result<Reply, Error> {
        wire::parse(self.provider, &self.events.body(), Some(self.hasher.finish()))
    }
}

impl fmt::Debug for ReplyStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream")
            .field("provider", &self.provider)
            .field("has_ended", &self.events.has_ended())
            .finish_non_exhaustive()
    }
}

/// An MCP request has no pieces, so it is its stream's only event.
#[derive(Default)]
struct Single(Option<String>);

impl Events for Single {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        not_after_the_end(self.has_ended())?;
        self.0 = Some(event.get().to_owned());
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.0.is_some()
    }

    fn body(&self) -> String {
        self.0.clone().unwrap_or_default()
    }
}

fn not_after_the_end(has_ended: bool) -> Result<(), Error> {
    match has_ended {
        true => Err(wire::malformed("the turn has ended, and the next needs a stream of its own")),
        false => Ok(()),
    }
}

/// Of the candidates or choices under `key`, the one with index 0.
fn first<'a>(event: &Fields<'a>, key: &str) -> Result<Option<Fields<'a>>, Error> {
    for raw in event.read_or_default::<Vec<Raw>>(key)? {
        let candidate = Fields::of(raw, "a candidate")?;
        if candidate.read_or_default::<u64>("index")? == 0 {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}
