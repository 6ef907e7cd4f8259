//! What an argument's name, type and pattern suggest.

use crate::threat_model::arguments::{Argument, Kind};

const PLACES: &[&str] =
    &["url", "uri", "href", "link", "endpoint", "webhook", "host", "hostname", "website"];
const RECEIVERS: &[&str] = &["recipient", "payee", "beneficiary", "destination", "cc", "bcc"];
/// On a tool that only reads, these are search keys or the end of a range.
const CONTACTS: &[&str] = &["to", "email", "phone", "address", "addr", "iban", "domain"];

/// `acts` says that the tool does more than read.
pub fn is_destination(argument: &Argument, acts: bool) -> bool {
    let field = argument.name.rsplit('.').next().unwrap_or_default();
    let name = words(field);
    let name: Vec<&str> = name.iter().map(String::as_str).collect();
    // The last word says what a value is: `callback_url` is a URL, and `url_title` is a title.
    let by_name = match (argument.kind, name.as_slice()) {
        (Kind::String | Kind::Integer, [.., who, "id" | "account"]) => {
            RECEIVERS.contains(who) || acts && *who == "to"
        }
        (Kind::String, [.., "phone" | "account", "number"]) => acts,
        (Kind::String, [.., "to"]) if argument.parsed_as.is_some() => false,
        (Kind::String, [.., last]) => names_a_destination(last, acts),
        _ => false,
    };
    let by_type = argument.parsed_as.as_deref().and_then(|name| words(name).pop());
    by_name || by_type.is_some_and(|last| names_a_destination(&last, acts))
}

/// The same guess for a string or an integer under `key`, for `cargo guarded-tools import`.
#[cfg(feature = "mcp-client")]
pub fn looks_like_destination(
    key: &str,
    is_integer: bool,
    format: Option<&str>,
    acts: bool,
) -> bool {
    let kind = if is_integer { Kind::Integer } else { Kind::String };
    let argument = Argument { name: key.to_owned(), kind, ..Argument::default() };
    is_destination(&argument, acts)
        || is_destination(&Argument { parsed_as: format.map(str::to_owned), ..argument }, acts)
}

fn names_a_destination(word: &str, acts: bool) -> bool {
    PLACES.contains(&word) || RECEIVERS.contains(&word) || acts && CONTACTS.contains(&word)
}

/// Whether a string without `max_len` is still limited, by its pattern or by a type such as a UUID.
pub fn is_short(argument: &Argument) -> bool {
    const OPEN_ENDED: &[&str] = &["url", "uri", "path", "string", "str", "value", "regex"];
    let is_fixed = |name| !words(name).iter().any(|word| OPEN_ENDED.contains(&word.as_str()));
    argument.parsed_as.as_deref().is_some_and(is_fixed)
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
        _ => word.strip_suffix('s').unwrap_or(word).to_owned(),
    };
    spaced.split_whitespace().map(singular).collect()
}
