//! A model's turn: its calls, its text, and the echo of it for the next request.

use std::collections::HashSet;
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
    /// It differs only where the next request would fail. A call that needs an id of its own gets
    /// one, arguments that are neither an object nor `null` become `{}`, and blank text is left out.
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
    body: &'a str,
    turn: &'a str,
    seed: Option<u64>,
    ids: HashSet<String>,
    /// Replacements in `turn`, for its echo.
    edits: Vec<(Range<usize>, String)>,
    calls: Vec<ToolCall>,
    pub text: String,
}

impl<'a> Reading<'a> {
    pub fn new(body: Raw<'a>, turn: Raw<'a>) -> Self {
        let (seed, ids, edits, calls, text) = Default::default();
        Self { body: body.get(), turn: turn.get(), seed, ids, edits, calls, text }
    }

    /// The id of `call`, an object with other keys. If it has none, or an earlier call's, its echo
    /// gets one under `key`.
    pub fn id(&mut self, call: Raw<'a>, key: &str, id: Option<String>) -> String {
        id.filter(|id| !id.is_empty() && self.ids.insert(id.clone())).unwrap_or_else(|| {
            // Nine letters and digits are all that Mistral takes. The seed sets turns apart.
            let seed = self.seed.get_or_insert_with(|| hash(self.body));
            let id = format!("{:09x}", seed.wrapping_add(self.calls.len() as u64) % (1 << 36));
            // It goes last, to win over the id that is there.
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
        match arguments.filter(|raw| raw.get().starts_with('"')) {
            Some(quoted) => {
                let arguments: String = wire::value(quoted.get(), "a call's arguments")?;
                // Servers that render the history with a template parse these, and fail the request.
                if !serde_json::from_str(&arguments).is_ok_and(can_echo) {
                    self.edits.push((self.span(quoted), r#""{}""#.to_owned()));
                }
                self.calls.push(ToolCall::new(id, name, arguments));
            }
            None => self.call(id, name, arguments),
        }
        Ok(())
    }

    /// A call whose arguments are JSON as it is.
    pub fn call(&mut self, id: String, name: String, arguments: Option<Raw<'a>>) {
        if let Some(raw) = arguments.filter(|raw| !can_echo(raw)) {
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

/// Not so for `1e999` or deep nesting. The session refuses these, and the model should hear that,
/// so they must not fail the turn. The brackets stand for what is around the arguments there.
fn can_echo(arguments: Raw) -> bool {
    arguments.get().starts_with('{')
        && serde_json::from_str::<Literal>(&format!("[[[[[{arguments}]]]]]")).is_ok()
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

/// `message` without the blank text among its blocks under `key`, which APIs send and then refuse
/// to be sent. A block with more in it, such as a signature, stays. Nothing, if no block is left.
pub(super) fn without_blanks(mut message: Value, key: &str) -> Vec<Value> {
    let is_blank = |block: &Value| {
        let mut entries = block.as_object().into_iter().flatten();
        block["text"].as_str().is_some_and(|text| text.trim().is_empty())
            && entries.all(|(key, value)| key == "text" || key == "type" || value.is_null())
    };
    let Some(Value::Array(blocks)) = message.get_mut(key) else { return Vec::new() };
    blocks.retain(|block| !is_blank(block));
    if blocks.is_empty() { Vec::new() } else { vec![message] }
}

/// "No arguments" also arrives as no field, as `null` and as an empty string.
pub(super) fn arguments_text(arguments: Option<Raw<'_>>) -> &str {
    arguments.map(|raw| raw.get()).filter(|json| *json != r#""""#).unwrap_or("{}")
}
