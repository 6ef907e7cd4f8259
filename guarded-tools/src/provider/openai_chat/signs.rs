//! The traces of the tools of OpenAI and its lookalikes. A chunk has them where a response does.

use crate::provider::common::signs::Sign::{self, Filled, Named, Within};
use crate::provider::common::signs::{OPENAI_USAGE, Signs};

const SOURCES: Sign = Within(&[("citations", Filled), ("web_search_results", Filled)]);

const MESSAGE: Sign = Within(&[
    ("annotations", Filled),
    ("citations", Filled),
    ("executed_tools", Filled),
    ("context", SOURCES),
    ("provider_specific_fields", SOURCES),
    ("tool_calls", Within(&[("type", Named(|kind| !matches!(kind, "function" | "custom" | "")))])),
]);

pub(super) const RESPONSE: Signs = &[
    ("choices", Within(&[("message", MESSAGE), ("delta", MESSAGE)])),
    ("usage", OPENAI_USAGE),
    ("citations", Filled),
    ("search_results", Filled),
    ("vertex_ai_grounding_metadata", Filled),
    ("vertex_ai_url_context_metadata", Filled),
];
