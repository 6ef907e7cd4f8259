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

/// One streamed response, from [`Provider::stream`](crate::Provider::stream).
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

    /// Takes one event's data, and returns the new text for the user, which is often empty. It is
    /// safe for a screen, as [`Reply::text`] is.
    ///
    /// The data is what follows `data:` in a server-sent event, `[DONE]` included, or a Bedrock
    /// event as JSON. Events of an unknown type are passed over.
    ///
    /// # Errors
    ///
    /// If the event is the API's error or is malformed, or if the turn has passed the limits of
    /// [`Provider::parse`](crate::Provider::parse). Stop reading then: every later call gives the same error.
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

    /// The [`Reply`] that [`Provider::parse`](crate::Provider::parse) gives for the same turn.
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
