//! What the formats share: reading JSON piece by piece, errors, and the text of a result.

use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::failure;
use crate::text::Revealed;
use crate::{Error, ErrorKind};

/// Groq's codes for a turn that it could not read. Another try may work, unlike for other errors.
const FAILED_TURNS: [&str; 3] = ["tool_use_failed", "output_parse_failed", "json_validate_failed"];

/// A piece of the response, as its text.
pub(crate) type Raw<'a> = &'a RawValue;

/// A whole response, as it arrived or as a stream's events add up to it.
#[derive(Clone, Copy)]
pub(crate) struct Response<'a> {
    pub body: Raw<'a>,
    /// A hash of the events, if there were any.
    pub stream: Option<u64>,
}

/// The places where APIs, gateways and lookalikes put an error.
#[derive(Deserialize)]
struct Failure<'a> {
    #[serde(borrow)]
    error: Option<Raw<'a>>,
    #[serde(borrow, alias = "Message")]
    message: Option<Raw<'a>>,
    #[serde(borrow)]
    detail: Option<Raw<'a>>,
    #[serde(borrow)]
    object: Option<Raw<'a>>,
    #[serde(borrow, rename = "type")]
    kind: Option<Raw<'a>>,
}

#[derive(Deserialize)]
struct Details<'a> {
    #[serde(borrow)]
    message: Raw<'a>,
    #[serde(borrow, rename = "type")]
    kind: Option<Raw<'a>>,
    #[serde(borrow)]
    status: Option<Raw<'a>>,
    #[serde(borrow)]
    code: Option<Raw<'a>>,
}

/// `framed` is the problem with text that still has the framing of server-sent events.
pub(crate) fn json<'a>(text: &'a str, framed: &str) -> Result<Raw<'a>, Error> {
    serde_json::from_str(text).map_err(|error| match text.trim_start() {
        "" => malformed("it is empty"),
        text if text.starts_with("data:") || text.starts_with("event:") => malformed(framed),
        text => malformed(format_args!("it is not JSON ({error}): {}", excerpt(text))),
    })
}

/// Runs `read`, unless the body or the event is the API's error.
pub(crate) fn unless_error<T>(
    body: Raw,
    read: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    // Google's endpoints can wrap an error in an array.
    let unwrapped = serde_json::from_str::<[Raw; 1]>(body.get()).map_or(body, |[only]| only);
    let Failure { error, message, detail, object, kind } = self::object(unwrapped, "the body")?;
    let is_error = [object, kind].into_iter().flatten().any(|label| label.get() == r#""error""#);
    if let Some(error) = error.or(is_error.then_some(unwrapped)) {
        return Err(provider_error(error));
    }
    // These two keys are common enough to mean an error only in a body that is nothing else.
    read().map_err(|error| match message.filter(|raw| string(raw).is_some()).or(detail) {
        Some(message) if error.kind() == ErrorKind::MalformedReply => provider_error(message),
        _ => error,
    })
}

pub(crate) fn provider_error(error: Raw) -> Error {
    labelled_error(None, error)
}

/// `label` is the error's type, where that comes apart from it.
pub(crate) fn labelled_error(label: Option<&str>, error: Raw) -> Error {
    let as_text = |raw: Raw| string(raw).unwrap_or_else(|| raw.get().to_owned());
    let (labels, message) = match object(error, "the error") {
        Ok(Details { message, kind, status, code }) => ([code, kind, status], as_text(message)),
        Err(_) => ([None; 3], as_text(error)),
    };
    let labels = || labels.into_iter().flatten();
    let text = match labels().find_map(string) {
        Some(label) if FAILED_TURNS.contains(&&*label) => {
            return failed(&format!("{label}: {message}"));
        }
        Some(label) => format!("{label}: {message}"),
        None => message.clone(),
    };
    let labels: Vec<_> = labels().map(as_text).chain(label.map(str::to_owned)).collect();
    let kind = failure::kind(&labels, &message);
    Error::new(kind, format!("the provider sent an error: {}", excerpt(&text)))
}

/// Reads an object's fields. Left to itself, serde would also fill a struct from an array.
pub(crate) fn object<'a, T: Deserialize<'a>>(raw: Raw<'a>, what: &str) -> Result<T, Error> {
    if !raw.get().starts_with('{') {
        return Err(malformed(format_args!("{what} is not an object")));
    }
    value(raw.get(), what)
}

pub(crate) fn value<'a, T: Deserialize<'a>>(json: &'a str, what: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| {
        // The position counts from the start of the piece, so it would mislead.
        let text = error.to_string();
        let problem = text.rsplit_once(" at line ").map_or(&*text, |(problem, _)| problem);
        malformed(format_args!("in {what}, {}", excerpt(problem)))
    })
}

/// The `type` of a content block or an output item. Its other fields depend on that.
pub(crate) fn kind(block: Raw, what: &str) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Block {
        r#type: String,
    }
    object(block, what).map(|block: Block| block.r#type)
}

/// The `text` of a block whose type says that it has one.
pub(crate) fn text(block: Raw) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Block {
        text: String,
    }
    object(block, "a text block").map(|block: Block| block.text)
}

/// The text of those parts that have `type: "text"`.
pub(crate) fn texts(parts: Vec<Raw>) -> Result<String, Error> {
    let mut all = String::new();
    for part in parts {
        if kind(part, "a content part")? == "text" {
            all += &text(part)?;
        }
    }
    Ok(all)
}

/// Whether the block's `type` is one of `kinds`.
pub(crate) fn is_one_of(block: &Value, kinds: &[&str]) -> bool {
    kinds.iter().any(|kind| block["type"] == *kind)
}

pub(crate) fn is_object(json: &str) -> bool {
    serde_json::from_str::<Raw>(json).is_ok_and(|raw| raw.get().starts_with('{'))
}

/// Whether a list or an object is there, and has something in it.
pub(crate) fn is_filled(raw: Option<Raw>) -> bool {
    let inside = raw.and_then(|raw| raw.get().strip_prefix(['[', '{']));
    inside.is_some_and(|inside| inside.trim_start().len() > 1)
}

pub(crate) fn string(raw: Raw) -> Option<String> {
    raw.get().starts_with('"').then(|| serde_json::from_str(raw.get()).ok())?
}

pub(crate) fn malformed(problem: impl Display) -> Error {
    Error::new(ErrorKind::MalformedReply, problem.to_string())
}

pub(crate) fn cut_off(reason: &str) -> Error {
    stopped(ErrorKind::ReplyCutOff, "was cut off", reason)
}

pub(crate) fn overflowed(reason: &str) -> Error {
    stopped(ErrorKind::ContextOverflow, "was cut off", reason)
}

pub(crate) fn filtered(reason: &str) -> Error {
    stopped(ErrorKind::ReplyFiltered, "was filtered or refused", reason)
}

/// Also for a stop reason that is new to us: it may well mean that the calls must not run.
pub(crate) fn failed(reason: &str) -> Error {
    stopped(ErrorKind::ReplyFailed, "did not end normally", reason)
}

fn stopped(kind: ErrorKind, how: &str, reason: &str) -> Error {
    Error::new(kind, format!("the model's turn {how}: {}", excerpt(reason)))
}

/// Someone else's text, made fit for one line of a log.
pub(crate) fn excerpt(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(1000)];
    format!("{}{}", Revealed(kept), if kept.len() < text.len() { "…" } else { "" })
}

/// For APIs that refuse a blank text. As a JSON string it still says what the tool returned.
pub(crate) fn never_blank(text: String) -> String {
    if text.trim().is_empty() { Value::from(text).to_string() } else { text }
}

/// Moves `content` in, where `json!` would copy it.
pub(crate) fn message(role: &str, key: &str, content: Value) -> Value {
    Value::from_iter([("role", role.into()), (key, content)])
}
