//! Collects a turn's calls, and mends their echo in the text of the response.
//!
//! The text is mended before it becomes a `Value`, since not all arguments fit in one.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde_json::Value;

use super::arguments::normal_form;
use super::form::Form;
use super::literal::Literal;
use super::size;
use super::wire::{self, Raw, Response};
use crate::{Error, Reply, ToolCall};

/// A call as the turn has it.
pub(crate) struct Found<'a> {
    /// The call's entry in the turn's list.
    pub entry: Raw<'a>,
    /// The object that has the id.
    pub id_holder: Raw<'a>,
    /// The object that has the name and the arguments.
    pub holder: Raw<'a>,
    pub id: Option<String>,
    pub name: String,
    pub arguments: Option<Raw<'a>>,
    pub caller: Option<String>,
}

impl<'a> Found<'a> {
    /// For a call that has all its fields in one object.
    pub fn new(
        call: Raw<'a>,
        id: Option<String>,
        name: String,
        arguments: Option<Raw<'a>>,
    ) -> Self {
        let id = id.filter(|id| !id.is_empty());
        Self { entry: call, id_holder: call, holder: call, id, name, arguments, caller: None }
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
    pub calls: Vec<Found<'a>>,
    pub text: String,
    pub unanswerable: Option<String>,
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
            unanswerable: None,
        })
    }

    /// If a call has no id, an earlier call's, or one that the API refuses, its echo gets another.
    fn id(&mut self, holder: Raw<'a>, id: Option<String>) -> String {
        let Some(key) = self.form.id else { return id.unwrap_or_default() };
        id.filter(|id| (self.form.takes_id)(id) && self.ids.insert(id.clone())).unwrap_or_else(
            || {
                // Nine letters and digits are all that Mistral takes. The seed sets turns apart.
                let seed = self.seed.get_or_insert_with(|| hash(self.response.body.get()));
                let id = format!("{:09x}", seed.wrapping_add(self.edits.len() as u64) % (1 << 36));
                self.set(holder, key, &format!(r#""{id}""#));
                id
            },
        )
    }

    /// The call as the model wrote it.
    fn call(&mut self, found: Found<'a>) -> Result<ToolCall, Error> {
        let Found { id_holder, holder, id, name, arguments, caller, .. } = found;
        let id = self.id(id_holder, id);
        let echoed = self.form.name(&name);
        if echoed != name {
            self.set(holder, "name", &format!(r#""{echoed}""#));
        }
        Ok(ToolCall::new(id, name, self.arguments(holder, arguments)?).with_caller(caller))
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
        let (found, mut calls) = (std::mem::take(&mut self.calls), Vec::new());
        let copies = if self.response.stream.is_some() { copies(&found) } else { HashSet::new() };
        for (position, call) in found.into_iter().enumerate() {
            match copies.contains(&position) {
                true => self.leave_out(call.entry),
                false => calls.push(self.call(call)?),
            }
        }
        self.edits.sort_by_key(|(span, _)| span.start);
        let (mut echo, mut copied) = (String::new(), 0);
        for (span, replacement) in &self.edits {
            echo.extend([&self.turn[copied..span.start], replacement]);
            copied = span.end;
        }
        echo.push_str(&self.turn[copied..]);
        let messages = messages(wire::value::<Literal>(&echo, "the model's turn")?.into());
        Ok(Reply {
            calls,
            text: self.text,
            messages,
            unanswerable: self.unanswerable,
            ..Reply::EMPTY
        })
    }

    /// `object` has other keys. The new one goes last, to win over one that is there.
    fn set(&mut self, object: Raw<'a>, key: &str, json: &str) {
        let brace = self.span(object).end - 1;
        self.edits.push((brace..brace, format!(r#","{key}":{json}"#)));
    }

    fn span(&self, piece: Raw<'a>) -> Range<usize> {
        let start = piece.get().as_ptr().addr() - self.turn.as_ptr().addr();
        start..start + piece.get().len()
    }
}

/// The positions of the calls that a stream sent more than once. A copy has another call's id and
/// name, and its arguments or none.
fn copies(calls: &[Found]) -> HashSet<usize> {
    let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
    for (position, call) in calls.iter().enumerate().filter(|(_, call)| call.id.is_some()) {
        namesakes.entry((&call.id, &call.name)).or_default().push(position);
    }
    let form = |position: &usize| {
        let arguments = calls[*position].arguments;
        normal_form(
            arguments.and_then(wire::string).as_deref().unwrap_or(arguments_text(arguments)),
        )
    };
    let mut copies = HashSet::new();
    for positions in namesakes.into_values().filter(|positions| positions.len() > 1) {
        let forms: Vec<_> = positions.iter().map(form).collect();
        let mut seen = HashSet::new();
        seen.extend(forms.iter().any(|form| form != "{}").then_some("{}"));
        let repeated =
            positions.into_iter().zip(&forms).filter(|(_, form)| !seen.insert(form.as_str()));
        copies.extend(repeated.map(|(position, _)| position));
    }
    copies
}

/// Not so for `1e999` or deep nesting. The session refuses these, and the model should hear that,
/// so they must not fail the turn, nor a server that parses the history for its template. The
/// brackets stand for what is around the arguments there.
pub(crate) fn can_echo(arguments: &str) -> bool {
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
