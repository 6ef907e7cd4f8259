//! A tool as it is offered to a model: the dialects, and the choice between strict and not.

use serde_json::{Map, Value};

use super::limits::{self, Budget, Size};
use crate::ToolInfo;
use crate::input::Dialect;

/// Without strict mode. Anthropic refuses a union at the root even then, and MCP clients pass
/// schemas on to it.
pub(crate) const PORTABLE: Dialect =
    Dialect { object_unions: false, large_bounds: false, ..Dialect::FULL };

pub(crate) const GEMINI: Dialect =
    Dialect { lengths: false, patterns: false, defaults: false, rare_keywords: false, ..PORTABLE };

/// For the servers that copy an API and compile each schema to a grammar. llama.cpp knows only a
/// part of the syntax of patterns, and fails the request for the rest, such as `\d`.
const LOOKALIKE: Dialect =
    Dialect { patterns: false, rare_keywords: false, rare_formats: false, ..PORTABLE };

/// What no strict mode takes.
const STRICT: Dialect = Dialect {
    defaults: false,
    rare_keywords: false,
    rare_formats: false,
    open_values: false,
    ..PORTABLE
};

const OPENAI_STRICT: Dialect = Dialect { absent_is_null: true, word_boundaries: false, ..STRICT };

/// Also Bedrock's. Anthropic takes some patterns, but fails a request for one that is too costly
/// by a measure it does not publish.
const ANTHROPIC_STRICT: Dialect =
    Dialect { ranges: false, lengths: false, patterns: false, counts: false, ..STRICT };

pub(crate) struct Offer {
    pub name: &'static str,
    /// Never empty, which Bedrock refuses.
    pub description: String,
    pub schema: Value,
    pub strict: bool,
}

impl Offer {
    pub fn new(tool: &ToolInfo, dialect: &Dialect) -> Self {
        let mut schema = dialect.schema(tool.decl.input);
        let own = Some(tool.description()).filter(|text| !text.is_empty()).unwrap_or(tool.name());
        // Models heed a tool's description more than its schema's, and Nova takes none at the root.
        let description = match schema.remove("description") {
            Some(Value::String(moved)) => format!("{own}\n{moved}"),
            _ => own.to_owned(),
        };
        Self { name: tool.name(), description, schema: schema.to_value(), strict: false }
    }

    fn for_lookalikes(tool: &ToolInfo) -> Self {
        let mut offer = Self::new(tool, &LOOKALIKE);
        if !limits::fits_a_grammar(&Size::of(&offer.schema)) {
            offer = Self::new(tool, &Dialect { lengths: false, counts: false, ..LOOKALIKE });
        }
        drop_empty_required(&mut offer.schema);
        offer
    }

    pub fn for_openai(tools: &[ToolInfo], strict: bool) -> impl Iterator<Item = Self> {
        Self::each(tools, strict.then_some(OPENAI_STRICT), limits::fits_openai)
    }

    pub fn for_anthropic(tools: &[ToolInfo], strict: bool) -> impl Iterator<Item = Self> {
        let mut budget = Budget::ANTHROPIC;
        Self::each(tools, strict.then_some(ANTHROPIC_STRICT), move |size| budget.spend(size))
    }

    /// Goes by the order of `tools`, so adding one at the end never changes those before it.
    fn each(
        tools: &[ToolInfo],
        strict: Option<Dialect>,
        mut fits: impl FnMut(&Size) -> bool,
    ) -> impl Iterator<Item = Self> {
        tools.iter().map(move |tool| {
            let Some(dialect) = strict else { return Self::for_lookalikes(tool) };
            match dialect.can_state(tool.decl.input).then(|| Self::new(tool, &dialect)) {
                Some(offer) if fits(&Size::of(&offer.schema)) => Self { strict: true, ..offer },
                _ => Self::new(tool, &PORTABLE),
            }
        })
    }
}

/// Groq refuses `"required": []` beside empty `properties`.
fn drop_empty_required(schema: &mut Value) {
    let Some(node) = schema.as_object_mut() else { return };
    if node.get("properties").and_then(Value::as_object).is_some_and(Map::is_empty) {
        node.retain(|keyword, _| keyword != "required");
    }
    for (keyword, inner) in node {
        match (&**keyword, inner) {
            ("properties", Value::Object(all)) => all.values_mut().for_each(drop_empty_required),
            ("anyOf", Value::Array(all)) => all.iter_mut().for_each(drop_empty_required),
            ("items" | "additionalProperties", inner) => drop_empty_required(inner),
            _ => {}
        }
    }
}
