//! Adds a stream's events up to the response that would have come without streaming.
//!
//! That response is then read like any other, so one piece of code judges both.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::common::api::{Api, Streamed, expecting};
use super::common::events::Events;
use super::common::meter::Counts;
use super::common::screen::Screen;
use super::common::signs::Sign;
use super::common::spoken::Spoken;
use super::common::{size, wire};
use crate::{Error, ErrorKind, Reply};

/// Events repeat much that is not kept, so the limits apply to what they add up to. That is measured
/// each time that this many bytes of events have come.
const MEASURE_EVERY: usize = 1 << 20;

/// Reads one streamed response. [`Provider::stream`](crate::Provider::stream) makes one.
///
/// Calls are returned only by [`finish`](Self::finish), and only if the turn was complete.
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
///
/// | Provider | Request a stream with | The turn ends with |
/// |---|---|---|
/// | Responses | `"stream": true` | `response.completed`, `.incomplete` or `.failed` |
/// | Chat | `"stream": true` | A `finish_reason`, or `[DONE]` |
/// | Anthropic | `"stream": true` | `message_stop` |
/// | Gemini | `:streamGenerateContent?alt=sse` | A `finishReason` |
/// | Interactions | `"stream": true` | `interaction.completed` |
/// | Bedrock | `/converse-stream` | `messageStop` |
///
/// The limits of `parse` apply to each event, and to the response that the events add up to.
/// Vertex's `streamFunctionCallArguments` is not supported, and gives [`ErrorKind::ReplyCutOff`].
///
/// # Gateways and compatible servers
///
/// | If the server | The stream |
/// |---|---|
/// | sends a call again with the same id and name, and with the same arguments or none | keeps one, so that it runs once |
/// | opens the arguments with `{}`, repeats them in each piece, or sends them again whole | keeps them once. Pieces that already add up to one object are not changed |
/// | Chat: gives two calls the same `index`, or none | starts a new call at a piece with a name, if that piece has another id or follows complete arguments |
/// | Chat: repeats the id, the name or the role in each piece | keeps one |
/// | Chat: adds reasoning or signatures in fields of its own | joins them, and keeps them in `messages()` |
/// | Responses: leaves a streamed call out of `response.completed` | keeps the call |
/// | Interactions: lists more calls at the end than it streamed | takes the listed steps |
pub struct ReplyStream {
    api: &'static Api,
    events: Box<dyn Events>,
    hasher: DefaultHasher,
    spoken: Spoken,
    screen: Screen,
    counts: Counts,
    has_spoken: bool,
    /// Whether an event has shown the provider's own tools. The response may not show them again.
    has_signs: bool,
    /// The bytes of the events since the limits were last checked.
    unmeasured: usize,
    failure: Option<(ErrorKind, String)>,
}

impl ReplyStream {
    pub(super) fn new(api: &'static Api) -> Self {
        let events = (api.events)();
        let (hasher, spoken, screen, counts) = Default::default();
        Self {
            api,
            events,
            hasher,
            spoken,
            screen,
            counts,
            has_spoken: false,
            has_signs: false,
            unmeasured: 0,
            failure: None,
        }
    }

    /// Takes one event's data, and returns the new text for the user, which is often empty. The
    /// pieces add up to [`Reply::text`], so they are safe to print and contain no reasoning.
    ///
    /// The data is what follows `data:` in a server-sent event, `[DONE]` included. For Bedrock, it
    /// is a frame's JSON, or an event under its type, as in `{"messageStop": {…}}`. Blank data,
    /// pings and events of an unknown type are ignored.
    ///
    /// # Errors
    ///
    /// If the event is the API's error or is malformed, or if the turn has passed the limits of
    /// [`Provider::parse`](crate::Provider::parse). Stop reading then: every later call gives the
    /// same error.
    pub fn push(&mut self, event: &str) -> Result<String, Error> {
        let text = self.push_raw(event)?;
        Ok(self.screen.push(&text, self.events.has_ended()))
    }

    /// [`push`](Self::push), but with every character as the model wrote it, as in
    /// [`Reply::raw_text`].
    ///
    /// # Errors
    ///
    /// As `push`.
    pub fn push_raw(&mut self, event: &str) -> Result<String, Error> {
        self.check()?;
        self.take(event).map_err(|error| {
            let error = expecting(self.api.event, error);
            self.failure = Some((error.kind(), error.to_string()));
            error
        })
    }

    /// The [`Reply`] that [`Provider::parse`](crate::Provider::parse) gives for the same turn. Only
    /// an id that is made up for a call without one differs.
    ///
    /// # Errors
    ///
    /// As `parse` and [`push`](Self::push). Also [`ErrorKind::ReplyCutOff`] if the stream ended
    /// before the turn did, or if a call has neither its own end event nor complete arguments.
    pub fn finish(self) -> Result<Reply, Error> {
        self.check()?;
        if !self.events.has_ended() {
            return Err(wire::cut_off("the stream ended early"));
        }
        let reply = self.reply()?;
        if self.events.is_whole() {
            Ok(Reply { usage: self.counts.usage(), ..reply })
        } else {
            Err(wire::cut_off("a call or an item was not finished"))
        }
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
            text = self.reply().map(|reply| reply.raw_text).unwrap_or_default();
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
                self.has_signs = self.has_signs || Sign::Within(self.api.event_signs).is_in(event);
                self.api.meter.read(event, &mut self.counts);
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
        let streamed = Streamed { hash: self.hasher.finish(), has_signs: self.has_signs };
        self.api.parse(&self.events.body(), Some(streamed))
    }
}

impl fmt::Debug for ReplyStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream")
            .field("reads", &self.api.response)
            .field("has_ended", &self.events.has_ended())
            .finish_non_exhaustive()
    }
}
