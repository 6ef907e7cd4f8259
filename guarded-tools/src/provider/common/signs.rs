//! Finds the traces that a provider's own tools leave in a response or an event.
//!
//! Each API lists its traces as a tree of keys. The tree leads past a call's arguments and the
//! request's echoed settings, where the same keys mean nothing.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::wire::{self, Raw};

/// The fields of an object that can show a tool's use.
pub(crate) type Signs = &'static [(&'static str, Sign)];

#[derive(Clone, Copy)]
pub(crate) enum Sign {
    /// A list or an object with something in it.
    Filled,
    /// A number above zero, at any depth. APIs also report the tools that were used no times.
    Count,
    /// A string that the function accepts.
    Named(fn(&str) -> bool),
    /// An object with one of these signs, or a list with such an object.
    Within(Signs),
}

/// The `usage` of OpenAI's two formats, as xAI, Perplexity and gateways extend it.
pub(crate) const OPENAI_USAGE: Sign = Sign::Within(&[
    ("server_tool_use", Sign::Count),
    ("server_side_tool_usage_details", Sign::Count),
    ("num_server_side_tools_used", Sign::Count),
    ("num_sources_used", Sign::Count),
    ("num_search_queries", Sign::Count),
    ("citation_tokens", Sign::Count),
]);

impl Sign {
    pub fn is_in(self, raw: Raw) -> bool {
        match self {
            Self::Filled => wire::is_filled(Some(raw)),
            Self::Count => has_count(raw.get()),
            Self::Named(is_sign) => wire::string(raw).is_some_and(|name| is_sign(&name)),
            Self::Within(signs) if raw.get().starts_with(['{', '[']) => {
                let mut json = serde_json::Deserializer::from_str(raw.get());
                // An object that cannot be searched may hold a sign.
                json.deserialize_any(Search(signs)).unwrap_or(true)
            }
            Self::Within(_) => false,
        }
    }
}

/// Digits in strings, such as those of a tool's version, count nothing.
fn has_count(json: &str) -> bool {
    let (mut in_string, mut escaped) = (false, false);
    json.bytes().any(|byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        !in_string && matches!(byte, b'1'..=b'9')
    })
}

struct Search(Signs);

impl<'de> Visitor<'de> for Search {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        let mut found = false;
        while let Some((key, value)) = map.next_entry::<String, Raw>()? {
            found = found || self.0.iter().any(|(name, sign)| *name == key && sign.is_in(value));
        }
        Ok(found)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<bool, A::Error> {
        let mut found = false;
        while let Some(item) = items.next_element::<Raw>()? {
            found = found || item.get().starts_with('{') && Sign::Within(self.0).is_in(item);
        }
        Ok(found)
    }
}
