//! The traces of Google's own tools.

use crate::provider::common::signs::Sign::{self, Count, Filled, Named, Within};
use crate::provider::common::signs::Signs;

/// The steps of the model and of the host. Whose a `function_result` is depends on its place.
const OWN_STEPS: [&str; 5] =
    ["model_output", "thought", "function_call", "user_input", "function_result"];

const ANNOTATED: Sign = Within(&[("annotations", Filled)]);

const STEP: Sign =
    Within(&[("type", Named(|kind| !OWN_STEPS.contains(&kind))), ("content", ANNOTATED)]);

const DELTA: Sign = Within(&[("type", Named(is_a_tools_delta)), ("annotations", Filled)]);

const USAGE: Sign = Within(&[
    ("grounding_tool_count", Count),
    ("total_tool_use_tokens", Count),
    ("tool_use_tokens_by_modality", Count),
]);

pub(super) const RESPONSE: Signs = &[("steps", STEP), ("usage", USAGE)];

pub(super) const EVENT: Signs = &[
    ("interaction", Within(RESPONSE)),
    ("step", STEP),
    ("delta", DELTA),
    ("usage", USAGE),
    ("step_usage", USAGE),
    ("metadata", Within(&[("total_usage", USAGE)])),
];

fn is_a_tools_delta(kind: &str) -> bool {
    (kind.ends_with("_call") || kind.ends_with("_result")) && !OWN_STEPS.contains(&kind)
}
