//! What names, types and patterns suggest.

use crate::threat_model::arguments::{Argument, Kind};

const PLACES: &[&str] =
    &["url", "uri", "href", "link", "endpoint", "webhook", "host", "hostname", "website"];
const RECEIVERS: &[&str] = &["recipient", "payee", "beneficiary", "destination", "cc", "bcc"];
/// On a tool that only reads, these are search keys or the end of a range.
const TARGETS: &[&str] = &["to", "iban"];
/// On a tool that only changes records, these are fields of a record.
const CONTACTS: &[&str] = &["email", "phone", "address", "addr", "domain"];
const FILES: &[&str] = &[
    "file",
    "filename",
    "filesystem",
    "fs",
    "disk",
    "path",
    "dir",
    "directory",
    "folder",
    "repo",
    "repository",
    "checkout",
    "workspace",
    "script",
];

/// The most that a tool does with its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Reads,
    Changes,
    /// It sends, pays, grants or executes, or it calls out in a way that is not declared further.
    Delivers,
}

pub fn is_destination(argument: &Argument, action: Action) -> bool {
    let acts = action != Action::Reads;
    let field = argument.name.rsplit('.').next().unwrap_or_default();
    let name = words(field);
    let name: Vec<&str> = name.iter().map(String::as_str).collect();
    // The last word says what a value is: `callback_url` is a URL, and `url_title` is a title.
    let by_name = match (argument.kind, name.as_slice()) {
        (Kind::String | Kind::Integer, [.., who, "id" | "account"]) => {
            RECEIVERS.contains(who) || acts && *who == "to"
        }
        (Kind::String, [.., "account", "number"]) => acts,
        (Kind::String, [.., "phone", "number"]) => names_a_destination("phone", action),
        (Kind::String, [.., "to"]) if argument.parsed_as.is_some() => false,
        (Kind::String, [.., last]) => names_a_destination(last, action),
        _ => false,
    };
    let by_type = argument.parsed_as.as_deref().and_then(|name| words(name).pop());
    by_name || by_type.is_some_and(|last| names_a_destination(&last, action))
}

/// The same guess for a string or an integer under `key`, for `cargo guarded-tools import`.
#[cfg(feature = "mcp-client")]
pub fn looks_like_destination(
    key: &str,
    is_integer: bool,
    format: Option<&str>,
    acts: bool,
) -> bool {
    let action = if acts { Action::Delivers } else { Action::Reads };
    let kind = if is_integer { Kind::Integer } else { Kind::String };
    let argument = Argument { name: key.to_owned(), kind, ..Argument::default() };
    is_destination(&argument, action)
        || is_destination(&Argument { parsed_as: format.map(str::to_owned), ..argument }, action)
}

fn names_a_destination(word: &str, action: Action) -> bool {
    PLACES.contains(&word)
        || RECEIVERS.contains(&word)
        || action != Action::Reads && TARGETS.contains(&word)
        || action == Action::Delivers && CONTACTS.contains(&word)
}

/// Whether the name of a tool, a system or an argument suggests files.
pub fn names_files(name: &str) -> bool {
    words(name).iter().any(|word| FILES.contains(&word.as_str()))
}

/// Whether a string without `max_len` is still limited, by its values, its pattern or a type
/// such as a UUID.
pub fn is_short(argument: &Argument) -> bool {
    const OPEN_ENDED: &[&str] = &["url", "uri", "path", "string", "str", "value", "regex"];
    let is_fixed = |name| !words(name).iter().any(|word| OPEN_ENDED.contains(&word.as_str()));
    !argument.one_of.is_empty()
        || argument.parsed_as.as_deref().is_some_and(is_fixed)
        || argument.pattern.as_deref().is_some_and(is_finite)
}

/// Whether the pattern has none of `*`, `+` and `{n,}`.
fn is_finite(pattern: &str) -> bool {
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '[' => in_class = true,
            ']' => in_class = false,
            '*' | '+' if !in_class => return false,
            ',' if !in_class && chars.as_str().starts_with('}') => return false,
            _ => {}
        }
    }
    true
}

/// The words of a name in any case convention, in lower case and singular.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    let singular = |word: &str| match word {
        "address" | "addresses" => "address".to_owned(),
        "fs" => word.to_owned(),
        _ => word.strip_suffix('s').unwrap_or(word).to_owned(),
    };
    spaced.split_whitespace().map(singular).collect()
}
