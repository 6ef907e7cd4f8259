//! What the formats share: reading JSON piece by piece, errors, and the text of a result.

use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Provider, Reply};
use crate::text::Revealed;
use crate::{Error, ErrorKind, Outcome, Status};

const MAX_BYTES: usize = 16 << 20;

/// A piece of the response, as its text.
pub(super) type Raw<'a> = &'a RawValue;

/// The places where APIs, gateways and lookalikes put an error.
#[derive(Deserialize)]
struct Failure<'a> {
    #[serde(borrow)]
    error: Option<Raw<'a>>,
    #[serde(borrow, alias = "Message")]
    message: Option<Raw<'a>>,
    #[serde(borrow)]
    detail: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Details<'a> {
    message: String,
    #[serde(borrow, rename = "type")]
    kind: Option<Raw<'a>>,
    #[serde(borrow)]
    status: Option<Raw<'a>>,
    #[serde(borrow)]
    code: Option<Raw<'a>>,
}

pub(super) fn parse(
    provider: Provider,
    response: &str,
    read: fn(Raw) -> Result<Reply, Error>,
) -> Result<Reply, Error> {
    if response.len() > MAX_BYTES {
        let message = format!("the response has {} bytes; the limit is 16 MiB", response.len());
        return Err(Error::new(ErrorKind::ReplyTooLarge, message));
    }
    body(response).and_then(|body| read_unless_error(body, read)).map_err(|error| {
        match error.kind() {
            ErrorKind::MalformedReply => {
                Error::new(error.kind(), format!("this is not {}: {error}", provider.format()))
            }
            _ => error,
        }
    })
}

fn body(response: &str) -> Result<Raw<'_>, Error> {
    serde_json::from_str(response).map_err(|error| match response.trim_start() {
        "" => malformed("it is empty"),
        text if text.starts_with("data:") || text.starts_with("event:") => {
            malformed("it is an event stream; ask for a response that is not streamed")
        }
        text => malformed(format_args!("it is not JSON ({error}): {}", excerpt(text))),
    })
}

fn read_unless_error(body: Raw, read: fn(Raw) -> Result<Reply, Error>) -> Result<Reply, Error> {
    // Google's endpoints can wrap an error in an array.
    let unwrapped = serde_json::from_str::<[Raw; 1]>(body.get()).map_or(body, |[only]| only);
    let Failure { error, message, detail } = object(unwrapped, "the body")?;
    if let Some(error) = error {
        return Err(provider_error(error));
    }
    // These two keys are common enough to mean an error only in a body that is nothing else.
    read(body).map_err(|error| match message.or(detail).filter(|raw| string(raw).is_some()) {
        Some(message) if error.kind() == ErrorKind::MalformedReply => provider_error(message),
        _ => error,
    })
}

pub(super) fn provider_error(error: Raw) -> Error {
    let text = match object(error, "the error") {
        Ok(Details { message, kind, status, code }) => {
            match [code, kind, status].into_iter().flatten().find_map(string) {
                Some(label) => format!("{label}: {message}"),
                None => message,
            }
        }
        Err(_) => string(error).unwrap_or_else(|| error.get().to_owned()),
    };
    let message = format!("the provider sent an error: {}", excerpt(&text));
    Error::new(ErrorKind::ProviderError, message)
}

/// Reads an object's fields. Left to itself, serde would also fill a struct from an array.
pub(super) fn object<'a, T: Deserialize<'a>>(raw: Raw<'a>, what: &str) -> Result<T, Error> {
    if !raw.get().starts_with('{') {
        return Err(malformed(format_args!("{what} is not an object")));
    }
    value(raw.get(), what)
}

pub(super) fn value<'a, T: Deserialize<'a>>(json: &'a str, what: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| {
        // The position counts from the start of the piece, so it would mislead.
        let text = error.to_string();
        let problem = text.rsplit_once(" at line ").map_or(&*text, |(problem, _)| problem);
        malformed(format_args!("in {what}, {}", excerpt(problem)))
    })
}

/// The `type` of a content block or an output item. Its other fields depend on that.
pub(super) fn kind(block: Raw, what: &str) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Block {
        r#type: String,
    }
    object(block, what).map(|block: Block| block.r#type)
}

/// The `text` of a block whose type says that it has one.
pub(super) fn text(block: Raw) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Block {
        text: String,
    }
    object(block, "a text block").map(|block: Block| block.text)
}

pub(super) fn string(raw: Raw) -> Option<String> {
    raw.get().starts_with('"').then(|| serde_json::from_str(raw.get()).ok())?
}

pub(super) fn malformed(problem: impl Display) -> Error {
    Error::new(ErrorKind::MalformedReply, problem.to_string())
}

pub(super) fn cut_off(reason: &str) -> Error {
    stopped(ErrorKind::ReplyCutOff, "was cut off", reason)
}

pub(super) fn filtered(reason: &str) -> Error {
    stopped(ErrorKind::ReplyFiltered, "was filtered or refused", reason)
}

/// Also for a stop reason that is new to us: it may well mean that the calls must not run.
pub(super) fn failed(reason: &str) -> Error {
    stopped(ErrorKind::ReplyFailed, "did not end normally", reason)
}

fn stopped(kind: ErrorKind, how: &str, reason: &str) -> Error {
    Error::new(kind, format!("the model's turn {how}: {}", excerpt(reason)))
}

/// Someone else's text, made fit for one line of a log.
fn excerpt(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(1000)];
    format!("{}{}", Revealed(kept), if kept.len() < text.len() { "…" } else { "" })
}

pub(super) fn is_error(outcome: &Outcome) -> bool {
    outcome.status() != Status::Done
}

/// For APIs that refuse a blank text. As a JSON string it still says what the tool returned.
pub(super) fn never_blank(outcome: &Outcome) -> String {
    match outcome.text() {
        text if text.trim().is_empty() => Value::from(text).to_string(),
        text => text.to_owned(),
    }
}

/// Moves `content` in, where `json!` would copy it.
pub(super) fn message(role: &str, key: &str, content: Value) -> Value {
    Value::from_iter([("role", role.into()), (key, content)])
}
