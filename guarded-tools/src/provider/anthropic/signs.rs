//! The traces of Anthropic's own tools.

use crate::provider::common::signs::Sign::{self, Count, Filled, Named, Within};
use crate::provider::common::signs::Signs;

/// The blocks that owe nothing to the provider's tools, but for a toolset's `tool_use`.
const OWN_BLOCKS: [&str; 7] = [
    "text",
    "connector_text",
    "thinking",
    "redacted_thinking",
    "tool_use",
    "compaction",
    "fallback",
];

/// The citations of documents that the host sent.
const OWN_CITATIONS: [&str; 3] = ["char_location", "page_location", "content_block_location"];

const CITATION: Sign = Within(&[("type", Named(|kind| !OWN_CITATIONS.contains(&kind)))]);

const BLOCK: Sign = Within(&[
    ("type", Named(|kind| !OWN_BLOCKS.contains(&kind))),
    ("toolset_name", Named(|_| true)),
    ("caller", Within(&[("type", Named(|kind| kind != "direct"))])),
    ("citations", CITATION),
]);

const USAGE: Sign = Within(&[
    ("server_tool_use", Count),
    ("iterations", Within(&[("type", Named(|kind| kind == "advisor_message"))])),
]);

pub(super) const RESPONSE: Signs = &[("content", BLOCK), ("usage", USAGE), ("container", Filled)];

pub(super) const EVENT: Signs = &[
    ("message", Within(RESPONSE)),
    ("content_block", BLOCK),
    ("delta", Within(&[("citation", CITATION), ("container", Filled)])),
    ("usage", USAGE),
];
