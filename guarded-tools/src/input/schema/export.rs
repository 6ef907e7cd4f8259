//! A [`Shape`] as JSON Schema 2020-12, in full or in the [`Dialect`] of a provider.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value, json};

use super::Dialect;
use super::dialect::say;
use crate::input::refusal::allowed;
use crate::input::shape::json_type::JsonType;
use crate::input::shape::{Field, Object, Rules, Shape};

/// Inlined and closed. An optional field is one that is not `required`.
pub fn schema(shape: &Shape) -> Schema {
    Dialect::FULL.schema(shape)
}

impl Dialect {
    pub(crate) fn schema(&self, shape: &Shape) -> Schema {
        self.described(shape, &Rules::NONE, "", true, false)
    }

    fn described(
        &self,
        shape: &Shape,
        rules: &Rules,
        doc: &str,
        outermost: bool,
        nullable: bool,
    ) -> Schema {
        let mut moved = Vec::new();
        let mut schema = self.bare(shape, rules, outermost, &mut moved);
        if nullable && !shape.content().takes(JsonType::Null) {
            schema = self.or_null(schema);
        }
        if outermost && shape.clears() {
            moved.push("null clears it. Leaving it out does not.".to_owned());
        }
        let default = self.default(rules.constant_default().filter(|_| outermost), &mut moved);
        describe(&mut schema, documentation(shape, rules, doc), moved);
        set(&mut schema, "default", default);
        schema
    }

    /// Adds a sentence to `moved` for each rule that the dialect has no keyword for.
    fn bare(
        &self,
        shape: &Shape,
        rules: &Rules,
        outermost: bool,
        moved: &mut Vec<String>,
    ) -> Schema {
        let of_type = |name: &str| json_schema!({ "type": name });
        let one_of = rules.one_of();
        let counted = if outermost { rules } else { &Rules::NONE };
        match shape {
            Shape::Bool => of_type("boolean"),
            Shape::Null => of_type("null"),
            Shape::Any => {
                // This also keeps the schema from being empty, which some clients cannot read.
                moved.push("Any JSON value.".to_owned());
                json_schema!({})
            }
            Shape::Integer { .. } if !one_of.is_empty() => {
                json_schema!({ "type": "integer", "enum": one_of })
            }
            Shape::Float { .. } if !one_of.is_empty() => {
                json_schema!({ "type": "number", "enum": one_of })
            }
            Shape::Text | Shape::Parsed(_) if !one_of.is_empty() => {
                json_schema!({ "type": "string", "enum": one_of })
            }
            Shape::Integer { .. } | Shape::Float { .. } => {
                let whole = matches!(shape, Shape::Integer { .. });
                let mut schema = of_type(if whole { "integer" } else { "number" });
                let [min, max] = self.range(shape, rules, moved);
                set(&mut schema, "minimum", min);
                set(&mut schema, "maximum", max);
                if let Shape::Integer { nonzero: true, .. } = shape {
                    set(&mut schema, "not", self.rare(json!({ "const": 0 }), "Not 0.", moved));
                }
                schema
            }
            Shape::Text | Shape::Parsed(_) => {
                let mut schema = of_type("string");
                let [min, max] = self.length(rules, moved);
                set(&mut schema, "minLength", min);
                set(&mut schema, "maxLength", max);
                set(&mut schema, "pattern", self.pattern(rules, moved));
                set(&mut schema, "format", self.format(rules, moved));
                say(moved, "A value", &allowed::text_bounds(rules));
                schema
            }
            Shape::Optional(inner) => self.bare(inner, rules, outermost, moved),
            Shape::List(item) | Shape::Set(item, _) => {
                let items = self.described(item, rules, "", false, item.is_optional());
                let mut schema = json_schema!({ "type": "array", "items": items });
                let [min, max] = self.count(counted, moved);
                set(&mut schema, "minItems", min);
                set(&mut schema, "maxItems", max);
                if let Shape::Set(..) = shape {
                    set(
                        &mut schema,
                        "uniqueItems",
                        self.rare(true.into(), "No item twice.", moved),
                    );
                }
                schema
            }
            Shape::Map(item) => {
                let values = match item {
                    Shape::Any => Schema::from(true),
                    _ => self.described(item, rules, "", false, item.is_optional()),
                };
                let mut schema = json_schema!({ "type": "object", "additionalProperties": values });
                let [min, max] = self.keys(counted, moved);
                set(&mut schema, "minProperties", min);
                set(&mut schema, "maxProperties", max);
                schema
            }
            Shape::Untagged(union) => {
                let variants = union.variants.iter().map(|Field { doc, shape, rules, .. }| {
                    self.described(shape, rules, doc, true, shape.is_optional())
                });
                json_schema!({ "anyOf": variants.collect::<Vec<_>>() })
            }
            Shape::Object(inner) => self.object(inner, None, moved),
            Shape::Choice(choice) => {
                json_schema!({ "type": "string", "enum": choice.names().collect::<Vec<_>>() })
            }
            Shape::Tagged(tagged) => {
                let variants = tagged.variants.iter().map(|variant| {
                    let mut moved = Vec::new();
                    let mut schema = self.object(variant, Some(tagged.tag), &mut moved);
                    describe(&mut schema, non_empty(variant.doc).map(str::to_owned), moved);
                    schema
                });
                json_schema!({ "anyOf": variants.collect::<Vec<_>>() })
            }
            Shape::Newtype(inner) => self.bare(inner.shape, inner.rules, true, moved),
        }
    }

    fn object(&self, object: &Object, tag: Option<&str>, moved: &mut Vec<String>) -> Schema {
        let mut properties = Map::new();
        let mut required = Vec::new();
        if let Some(tag) = tag {
            properties.insert(tag.to_owned(), json!({ "type": "string", "enum": [object.name] }));
            required.push(tag);
        }
        for field @ Field { name, doc, shape, rules } in object.fields {
            let nullable = self.absent_is_null && !field.is_required();
            let schema = self.described(shape, rules, doc, true, nullable || shape.clears());
            properties.insert((*name).to_owned(), schema.to_value());
            required.extend((field.is_required() || nullable).then_some(*name));
        }
        let mut schema = json_schema!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        });
        set(&mut schema, "anyOf", self.at_least_one(object, moved));
        schema
    }

    fn or_null(&self, mut schema: Schema) -> Schema {
        let none = json!({ "type": "null" });
        if self.absent_is_null {
            if let Some(Value::Array(variants)) = schema.get_mut("anyOf") {
                variants.push(none);
                return schema;
            }
            // A list of types is shorter, but beside `enum` it would not let `null` through.
            let scalar = ["enum", "properties", "items"].iter().all(|&k| schema.get(k).is_none());
            if let Some(own) = schema.get_mut("type").filter(|_| scalar) {
                *own = json!([own, "null"]);
                return schema;
            }
        }
        json_schema!({ "anyOf": [schema, none] })
    }
}

/// The field's doc comment, else its type's, then what no dialect's keywords can say.
fn documentation(shape: &Shape, rules: &Rules, doc: &str) -> Option<String> {
    let doc_or = |own: &'static str| non_empty(doc).or(non_empty(own)).map(str::to_owned);
    let lines: Vec<String> = match shape {
        Shape::Optional(inner) => return documentation(inner, rules, doc),
        Shape::Newtype(inner) => {
            return documentation(inner.shape, inner.rules, non_empty(doc).unwrap_or(inner.doc));
        }
        Shape::Parsed(parser) if rules.format.is_none() && rules.texts.is_empty() => {
            doc_or("").into_iter().chain([format!("A valid {}.", parser.name())]).collect()
        }
        Shape::Choice(choice) => {
            let documented = choice.variants.iter().filter_map(|variant| {
                non_empty(variant.doc).map(|doc| format!("{}: {doc}", variant.name))
            });
            doc_or(choice.doc).into_iter().chain(documented).collect()
        }
        Shape::Object(object) => return doc_or(object.doc),
        Shape::Tagged(tagged) => return doc_or(tagged.doc),
        Shape::Untagged(union) => return doc_or(union.doc),
        _ => return doc_or(""),
    };
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn describe(schema: &mut Schema, documentation: Option<String>, moved: Vec<String>) {
    let lines: Vec<_> = documentation.into_iter().chain(moved).collect();
    set(schema, "description", (!lines.is_empty()).then(|| lines.join("\n")));
}

fn non_empty(doc: &str) -> Option<&str> {
    Some(doc.trim()).filter(|doc| !doc.is_empty())
}

fn set(schema: &mut Schema, keyword: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        schema.insert(keyword.to_owned(), value.into());
    }
}
