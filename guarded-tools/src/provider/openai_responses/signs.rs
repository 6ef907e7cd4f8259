//! The traces of the provider's own tools.

use crate::provider::common::signs::Sign::{self, Count, Filled, Named, Within};
use crate::provider::common::signs::{OPENAI_USAGE, Signs};

/// The items that owe nothing to the provider's tools. A `custom` tool is the host's.
const OWN_ITEMS: [&str; 8] = [
    "message",
    "reasoning",
    "function_call",
    "custom_tool_call",
    "compaction",
    "configuration_update",
    "current_time_reminder",
    "reasoning_deadline",
];

const PART: Sign = Within(&[("annotations", Filled)]);

const ITEM: Sign = Within(&[("type", Named(|kind| !OWN_ITEMS.contains(&kind))), ("content", PART)]);

pub(super) const RESPONSE: Signs =
    &[("output", ITEM), ("tool_usage", Count), ("usage", OPENAI_USAGE), ("citations", Filled)];

pub(super) const EVENT: Signs = &[
    ("type", Named(is_a_tools_event)),
    ("response", Within(RESPONSE)),
    ("item", ITEM),
    ("part", PART),
    ("annotation", Filled),
];

/// Such as `response.web_search_call.searching`.
fn is_a_tools_event(kind: &str) -> bool {
    let subject = kind.strip_prefix("response.").unwrap_or_default();
    (subject.contains("_call") || subject.starts_with("mcp_"))
        && !OWN_ITEMS.iter().any(|own| subject.starts_with(own))
}
