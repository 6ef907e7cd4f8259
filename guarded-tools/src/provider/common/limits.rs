//! The limits past which a provider fails a whole request because of a tool's schema.

use std::collections::HashSet;

use serde_json::Value;

/// What providers count in a schema.
#[derive(Default)]
pub(crate) struct Size {
    properties: usize,
    optional: usize,
    unions: usize,
    /// OpenAI does not say what makes a level, so objects, arrays and unions all count.
    depth: usize,
    enum_values: usize,
    /// Of property names and enum values.
    characters: usize,
    /// The largest bound on the length of a string or a list.
    repetitions: u64,
    /// Has an enum or a union that OpenAI refuses whatever the size of the rest.
    awkward: bool,
}

impl Size {
    pub fn of(schema: &Value) -> Self {
        let mut size = Self::default();
        size.add(schema, 1);
        size
    }

    fn add(&mut self, schema: &Value, level: usize) {
        let list = |keyword| schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
        if let Some(properties) = schema["properties"].as_object() {
            self.depth = self.depth.max(level);
            self.properties += properties.len();
            self.optional += properties.len() - list("required").len();
            for (name, property) in properties {
                self.characters += name.len();
                self.add(property, level + 1);
            }
        }
        let values = schema.get("additionalProperties").filter(|values| values.is_object());
        for inner in list("anyOf").iter().chain(schema.get("items")).chain(values) {
            self.depth = self.depth.max(level);
            self.add(inner, level + 1);
        }
        for bound in ["minLength", "maxLength", "minItems", "maxItems"] {
            self.repetitions = self.repetitions.max(schema[bound].as_u64().unwrap_or(0));
        }
        self.add_union(list("anyOf"));
        self.add_enum(list("enum"));
    }

    fn add_union(&mut self, variants: &[Value]) {
        self.unions += usize::from(!variants.is_empty());
        // OpenAI tells variants apart by their first key, or by its value if that is a tag. Without
        // `preserve_order` a tag does not always come first.
        let firsts = variants.iter().filter_map(|v| v["properties"].as_object()?.iter().next());
        let mut starts =
            firsts.map(|(key, schema)| match schema["enum"].as_array().map(Vec::as_slice) {
                Some([tag]) => (key, tag.as_str()),
                _ => (key, None),
            });
        let mut seen = HashSet::new();
        self.awkward |= starts.any(|start| !seen.insert(start));
    }

    fn add_enum(&mut self, values: &[Value]) {
        let mut characters = values.iter().filter_map(Value::as_str).flat_map(str::chars);
        let length = characters.clone().count();
        self.enum_values += values.len();
        self.characters += length;
        self.awkward |= values.len() > 250 && length > 15_000;
        self.awkward |= characters.any(|c| c == '"' || c == '\\' || c.is_control());
    }
}

/// OpenAI's limits hold for each schema by itself.
pub(crate) fn fits_openai(size: &Size) -> bool {
    size.properties <= 5_000
        && size.depth <= 10
        && size.enum_values <= 1_000
        && size.characters <= 120_000
        && !size.awkward
}

/// llama.cpp spells out each repetition, and refuses a rule that comes to 2,000. A list's costs more
/// than one, so this leaves room.
pub(crate) fn fits_a_grammar(size: &Size) -> bool {
    size.repetitions <= 500
}

/// What is left of limits that all the strict tools of a request share.
pub(crate) struct Budget {
    tools: usize,
    optional: usize,
    unions: usize,
}

impl Budget {
    pub const ANTHROPIC: Self = Self { tools: 20, optional: 24, unions: 16 };

    /// Takes one tool's share, if all of it is there.
    pub fn spend(&mut self, size: &Size) -> bool {
        let fits = self.tools > 0 && size.optional <= self.optional && size.unions <= self.unions;
        if fits {
            self.tools -= 1;
            self.optional -= size.optional;
            self.unions -= size.unions;
        }
        fits
    }
}

// Declaring tools of these sizes would take the compiler too long, so the schemas are made here.
#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(count: usize, name_length: usize, property: &Value) -> Value {
        let names = (0..count).map(|n| format!("{n:0name_length$}"));
        let properties: Value = names.clone().map(|name| (name, property.clone())).collect();
        json!({ "properties": properties, "required": names.collect::<Value>() })
    }

    fn choice(count: usize, length: usize) -> Value {
        json!({ "enum": (0..count).map(|n| format!("{n:0length$}")).collect::<Value>() })
    }

    #[test]
    fn openais_limits_are_inclusive() {
        let text = json!({ "type": "string" });
        for (at, past) in [
            (object(5_000, 4, &text), object(5_001, 4, &text)),
            (object(2_000, 60, &text), object(2_001, 60, &text)),
            (object(10, 1, &choice(100, 3)), object(7, 1, &choice(143, 3))),
            (choice(250, 100), choice(251, 100)),
            (choice(300, 50), choice(301, 50)),
        ] {
            assert!(fits_openai(&Size::of(&at)));
            assert!(!fits_openai(&Size::of(&past)));
        }
    }
}
