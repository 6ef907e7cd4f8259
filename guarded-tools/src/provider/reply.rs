//! A model's turn: its calls, its text, and the echo of it for the next request.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde_json::Value;

use super::literal::Literal;
use super::wire::{self, Raw};
use crate::{Error, ToolCall};

/// One complete turn of a model, from [`Provider::parse`](crate::Provider::parse).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub(super) calls: Vec<ToolCall>,
    pub(super) text: String,
    pub(super) messages: Vec<Value>,
    pub(super) paused: bool,
}

impl Reply {
    pub(super) const EMPTY: Self =
        Self { calls: Vec::new(), text: String::new(), messages: Vec::new(), paused: false };

    /// The calls for [`Session::call_all`](crate::Session::call_all), with their arguments as the
    /// model wrote them. Tools that the provider runs itself are not among them.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// What the model said to the user, without its reasoning. Empty if it said nothing.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The turn as received, with its signatures and unknown fields, to append to the history.
    ///
    /// It differs only where the next request would fail. A call that needs an id and had none
    /// gets one, arguments that no [`Value`] can hold become `{}`, and an empty turn is left out.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }

    /// Whether the provider paused a turn in which its own tools were running. The model has not
    /// finished: append [`messages`](Self::messages) and send the request again.
    pub fn is_paused(&self) -> bool {
        self.paused
    }
}

/// A [`Reply`] while its turn is read. Every [`Raw`] that it is given lies within `turn`.
pub(super) struct Reading<'a> {
    turn: &'a str,
    seed: u64,
    /// Replacements in `turn`, for its echo.
    edits: Vec<(Range<usize>, String)>,
    calls: Vec<ToolCall>,
    pub text: String,
}

impl<'a> Reading<'a> {
    pub fn new(body: Raw<'a>, turn: Raw<'a>) -> Self {
        let mut hasher = DefaultHasher::new();
        body.get().hash(&mut hasher);
        let (edits, calls, text) = Default::default();
        Self { turn: turn.get(), seed: hasher.finish(), edits, calls, text }
    }

    /// The id of `call`, an object with other keys. If it has none, its echo gets one under `key`.
    pub fn id(&mut self, call: Raw<'a>, key: &str, id: Option<String>) -> String {
        id.filter(|id| !id.is_empty()).unwrap_or_else(|| {
            // Nine letters and digits are all that Mistral takes. The seed sets turns apart.
            let id = format!("{:09x}", self.seed.wrapping_add(self.calls.len() as u64) % (1 << 36));
            // It goes last, to win over a `null` or an empty id.
            let brace = self.span(call).end - 1;
            self.edits.push((brace..brace, format!(r#","{key}":"{id}""#)));
            id
        })
    }

    /// A call whose arguments are JSON in a string or, from a lookalike, JSON as it is.
    pub fn quoted_call(
        &mut self,
        id: String,
        name: String,
        arguments: Option<Raw<'a>>,
    ) -> Result<(), Error> {
        match arguments.map(|raw| raw.get()).filter(|json| json.starts_with('"')) {
            Some(quoted) => {
                let arguments: String = wire::value(quoted, "a call's arguments")?;
                self.calls.push(ToolCall::new(id, name, arguments));
            }
            None => self.call(id, name, arguments),
        }
        Ok(())
    }

    /// A call whose arguments are JSON as it is.
    pub fn call(&mut self, id: String, name: String, arguments: Option<Raw<'a>>) {
        // Such as `1e999`, or deep nesting. The session refuses these, and the model should hear
        // that, so they must not fail the turn. The brackets stand for what is around them there.
        let unfit =
            |raw: &Raw| serde_json::from_str::<Literal>(&format!("[[[[[{raw}]]]]]")).is_err();
        if let Some(raw) = arguments.filter(unfit) {
            self.edits.push((self.span(raw), "{}".to_owned()));
        }
        self.calls.push(ToolCall::new(id, name, arguments_text(arguments)));
    }

    /// `messages` turns the echo of the turn into entries of the history.
    pub fn finish(mut self, messages: impl FnOnce(Value) -> Vec<Value>) -> Result<Reply, Error> {
        self.edits.sort_by_key(|(span, _)| span.start);
        let (mut echo, mut copied) = (String::new(), 0);
        for (span, replacement) in &self.edits {
            echo.extend([&self.turn[copied..span.start], replacement]);
            copied = span.end;
        }
        echo.push_str(&self.turn[copied..]);
        let messages = messages(wire::value::<Literal>(&echo, "the model's turn")?.into());
        Ok(Reply { calls: self.calls, text: self.text, messages, paused: false })
    }

    fn span(&self, piece: Raw<'a>) -> Range<usize> {
        let start = piece.get().as_ptr().addr() - self.turn.as_ptr().addr();
        start..start + piece.get().len()
    }
}

/// "No arguments" also arrives as no field, as `null` and as an empty string.
pub(super) fn arguments_text(arguments: Option<Raw<'_>>) -> &str {
    arguments.map(|raw| raw.get()).filter(|json| *json != r#""""#).unwrap_or("{}")
}
