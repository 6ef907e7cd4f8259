//! Collects a turn's calls, and mends their echo in the text of the response.
//!
//! The text is mended before it becomes a `Value`, since not all arguments fit in one.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde_json::Value;

use super::literal::Literal;
use super::size;
use super::wire::{self, Raw, Response};
use crate::{Error, Reply, ToolCall};

/// What an API's requests demand of a call.
pub(crate) struct Form {
    /// The key of the arguments.
    pub arguments: &'static str,
    /// Whether the arguments are JSON in a string.
    pub quoted: bool,
    /// What a name may have beside letters and digits.
    pub punctuation: &'static str,
}

impl Form {
    pub const OPENAI: Self = Self { quoted: true, ..Self::new("arguments") };

    pub const fn new(arguments: &'static str) -> Self {
        Self { arguments, quoted: false, punctuation: "_-" }
    }

    /// A name that the API takes. Models make up names that it does not.
    pub fn name(&self, name: &str) -> String {
        let fits = |c: char| c.is_ascii_alphanumeric() || self.punctuation.contains(c);
        match name {
            "" => "_".to_owned(),
            _ => name.chars().take(64).map(|c| if fits(c) { c } else { '_' }).collect(),
        }
    }
}

/// A [`Reply`] while its turn is read. Every [`Raw`] that it is given lies within `turn`.
pub(crate) struct Reading<'a> {
    response: Response<'a>,
    turn: &'a str,
    form: &'static Form,
    seed: Option<u64>,
    ids: HashSet<String>,
    /// Replacements in `turn`, for its echo.
    edits: Vec<(Range<usize>, String)>,
    pub calls: Vec<ToolCall>,
    pub text: String,
}

impl<'a> Reading<'a> {
    pub fn new(response: Response<'a>, turn: Raw<'a>, form: &'static Form) -> Result<Self, Error> {
        size::check_values(turn.get())?;
        let (ids, edits, calls, text) = Default::default();
        Ok(Self {
            response,
            turn: turn.get(),
            form,
            seed: response.stream,
            ids,
            edits,
            calls,
            text,
        })
    }

    /// The id of `call`, an object with other keys. If it has none, or an earlier call's, its echo
    /// gets one under `key`.
    pub fn id(&mut self, call: Raw<'a>, key: &str, id: Option<String>) -> String {
        id.filter(|id| !id.is_empty() && self.ids.insert(id.clone())).unwrap_or_else(|| {
            // Nine letters and digits are all that Mistral takes. The seed sets turns apart.
            let seed = self.seed.get_or_insert_with(|| hash(self.response.body.get()));
            let id = format!("{:09x}", seed.wrapping_add(self.edits.len() as u64) % (1 << 36));
            self.set(call, key, &format!(r#""{id}""#));
            id
        })
    }

    /// The call as the model wrote it. `holder` is the object with its name and arguments.
    pub fn call(
        &mut self,
        id: String,
        holder: Raw<'a>,
        name: String,
        arguments: Option<Raw<'a>>,
    ) -> Result<ToolCall, Error> {
        let echoed = self.form.name(&name);
        if echoed != name {
            self.set(holder, "name", &format!(r#""{echoed}""#));
        }
        Ok(ToolCall::new(id, name, self.arguments(holder, arguments)?))
    }

    /// The arguments as the model wrote them. Their echo is an object, in the API's form.
    pub fn arguments(&mut self, holder: Raw<'a>, raw: Option<Raw<'a>>) -> Result<String, Error> {
        // A stream's pieces that do not add up to an object arrive in a string too.
        let may_be_quoted = self.form.quoted || self.response.stream.is_some();
        let quoted = raw.filter(|raw| may_be_quoted && raw.get().starts_with('"'));
        let written = match quoted {
            Some(quoted) => wire::value(quoted.get(), "a call's arguments")?,
            None => arguments_text(raw).to_owned(),
        };
        let echoed = if can_echo(&written) { &*written } else { "{}" };
        let received = if quoted.is_some() { Some(&*written) } else { raw.map(|raw| raw.get()) };
        if received != Some(echoed) || quoted.is_some() != self.form.quoted {
            let json =
                if self.form.quoted { Value::from(echoed).to_string() } else { echoed.into() };
            match raw {
                Some(raw) => self.edits.push((self.span(raw), json)),
                None => self.set(holder, self.form.arguments, &json),
            }
        }
        Ok(written)
    }

    /// Makes `piece` a `null` in the echo, which is then dropped from its list.
    pub fn leave_out(&mut self, piece: Raw<'a>) {
        self.edits.push((self.span(piece), "null".to_owned()));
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
        Ok(Reply { calls: self.calls, text: self.text, messages, ..Reply::EMPTY })
    }

    /// `object` has other keys. The new one goes last, to win over one that is there.
    pub fn set(&mut self, object: Raw<'a>, key: &str, json: &str) {
        let brace = self.span(object).end - 1;
        self.edits.push((brace..brace, format!(r#","{key}":{json}"#)));
    }

    fn span(&self, piece: Raw<'a>) -> Range<usize> {
        let start = piece.get().as_ptr().addr() - self.turn.as_ptr().addr();
        start..start + piece.get().len()
    }
}

/// Not so for `1e999` or deep nesting. The session refuses these, and the model should hear that,
/// so they must not fail the turn, nor a server that parses the history for its template. The
/// brackets stand for what is around the arguments there.
fn can_echo(arguments: &str) -> bool {
    wire::is_object(arguments)
        && size::check_values(arguments).is_ok()
        && serde_json::from_str::<Literal>(&format!("[[[[[{arguments}]]]]]")).is_ok()
}

pub(crate) fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

/// "No arguments" also arrives as no field, as `null` and as an empty string.
pub(crate) fn arguments_text(arguments: Option<Raw<'_>>) -> &str {
    arguments.map(|raw| raw.get()).filter(|json| *json != r#""""#).unwrap_or("{}")
}

/// Whether an id has only letters, digits and `punctuation`.
pub(crate) fn is_plain(id: &str, punctuation: &str) -> bool {
    id.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
