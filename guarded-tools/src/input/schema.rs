//! A [`Shape`] as JSON Schema 2020-12.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value, json};

use super::{Field, Object, Rules, Shape, TAG};

/// Inlined and closed. An optional field is one that is not `required`.
pub fn schema(shape: &Shape) -> Schema {
    described(shape, &Rules::NONE, "")
}

fn described(shape: &Shape, rules: &Rules, doc: &str) -> Schema {
    let mut schema = bare(shape, rules, true);
    set(&mut schema, "description", description(shape, doc));
    set(&mut schema, "default", rules.constant_default());
    schema
}

fn bare(shape: &Shape, rules: &Rules, outermost: bool) -> Schema {
    let of_type = |name: &str| json_schema!({ "type": name });
    match shape {
        Shape::Bool => of_type("boolean"),
        Shape::Integer { .. } | Shape::Float { .. } => {
            let whole = matches!(shape, Shape::Integer { .. });
            let mut schema = of_type(if whole { "integer" } else { "number" });
            let [min, max] = rules.range(shape);
            set(&mut schema, "minimum", min);
            set(&mut schema, "maximum", max);
            schema
        }
        Shape::Text | Shape::Parsed(_) => {
            let mut schema = of_type("string");
            set(&mut schema, "minLength", rules.min_len);
            set(&mut schema, "maxLength", rules.max_len);
            set(&mut schema, "pattern", rules.pattern.map(|pattern| pattern().as_str()));
            schema
        }
        Shape::Optional(inner) => bare(inner, rules, outermost),
        Shape::List(item) => {
            let mut items = bare(item, rules, false);
            if item.is_optional() {
                items = json_schema!({ "anyOf": [items, { "type": "null" }] });
            }
            set(&mut items, "description", description(item, ""));
            let mut schema = json_schema!({ "type": "array", "items": items });
            set(&mut schema, "minItems", rules.min_items.filter(|_| outermost));
            set(&mut schema, "maxItems", rules.max_items.filter(|_| outermost));
            schema
        }
        Shape::Object(inner) => object(inner, None),
        Shape::Choice(choice) => {
            json_schema!({ "type": "string", "enum": choice.names().collect::<Vec<_>>() })
        }
        Shape::Tagged(tagged) => {
            let variants = tagged.variants.iter().map(|variant| {
                let mut schema = object(variant, Some(variant.name));
                set(&mut schema, "description", non_empty(variant.doc));
                schema
            });
            json_schema!({ "anyOf": variants.collect::<Vec<_>>() })
        }
        Shape::Newtype(inner) => bare(inner.shape, inner.rules, true),
    }
}

fn object(object: &Object, tag: Option<&str>) -> Schema {
    let mut properties = Map::new();
    let mut required = Vec::new();
    if let Some(name) = tag {
        properties.insert(TAG.to_owned(), json!({ "type": "string", "enum": [name] }));
        required.push(TAG);
    }
    for field @ Field { name, doc, shape, rules } in object.fields {
        properties.insert((*name).to_owned(), described(shape, rules, doc).to_value());
        required.extend(field.is_required().then_some(*name));
    }
    let mut schema = json_schema!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    });
    let any_of: Vec<_> =
        object.at_least_one_names().map(|name| json!({ "required": [name] })).collect();
    set(&mut schema, "anyOf", Some(any_of).filter(|any_of| !any_of.is_empty()));
    schema
}

/// The field's doc comment, else its type's, then what the schema's keywords cannot say.
fn description(shape: &Shape, doc: &str) -> Option<String> {
    let doc_or = |own: &'static str| non_empty(doc).or(non_empty(own)).map(str::to_owned);
    let lines: Vec<String> = match shape {
        Shape::Optional(inner) => return description(inner, doc),
        Shape::Newtype(inner) => {
            return description(inner.shape, non_empty(doc).unwrap_or(inner.doc));
        }
        Shape::Parsed(parser) => {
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
        _ => return doc_or(""),
    };
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn non_empty(doc: &str) -> Option<&str> {
    Some(doc.trim()).filter(|doc| !doc.is_empty())
}

fn set(schema: &mut Schema, keyword: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        schema.insert(keyword.to_owned(), value.into());
    }
}
