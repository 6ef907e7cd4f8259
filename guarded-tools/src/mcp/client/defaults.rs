//! Tells a human which values the server will fill in.

use serde_json::Value;

use crate::input::{Arg, schema};

/// The `preview` of an imported tool. It lists the defaults that the server will apply to a call.
///
/// It reads each default from the line `Default: VALUE.`, which the import writes in the argument's
/// description. The model and the human therefore see the same value, even after you rename an
/// argument.
pub fn server_defaults<T, I: Arg>(_toolset: &T, input: &I) -> String {
    let mut defaults = Vec::new();
    collect(schema(I::SHAPE).as_value(), &input.to_json(), "", &mut defaults);
    match defaults.join(", ") {
        list if list.is_empty() => "Send these arguments to the server.".to_owned(),
        list => format!("Send these arguments to the server, which adds its defaults: {list}."),
    }
}

/// A default that applies to many items of a list is named once.
fn collect(schema: &Value, given: &Value, path: &str, defaults: &mut Vec<String>) {
    let mut variants = schema["anyOf"].as_array().into_iter().flatten();
    if let Some(variant) = variants.find(|variant| fits(variant, given)) {
        collect(variant, given, path, defaults);
    }
    match (given, schema["properties"].as_object()) {
        (Value::Object(given), Some(properties)) => {
            for (key, property) in properties {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                if let Some(value) = given.get(key) {
                    collect(property, value, &path, defaults);
                } else if let Some(default) = default(property) {
                    let default = format!("`{path}` = {default}");
                    defaults.extend((!defaults.contains(&default)).then_some(default));
                }
            }
        }
        (Value::Object(map), None) if let Some(schema) = schema.get("additionalProperties") => {
            let path = format!("{path}.*");
            map.values().for_each(|value| collect(schema, value, &path, defaults));
        }
        (Value::Array(items), _) if let Some(schema) = schema.get("items") => {
            let path = format!("{path}[]");
            items.iter().for_each(|item| collect(schema, item, &path, defaults));
        }
        _ => {}
    }
}

/// The import's line follows the server's own text, so the last one counts.
fn default(property: &Value) -> Option<Value> {
    let mut lines = property["description"].as_str()?.lines().rev();
    lines.find_map(|line| line.strip_prefix("Default: ")?.strip_suffix('.')?.parse().ok())
}

/// Whether `given`, which has passed the whole schema, is of this variant.
fn fits(variant: &Value, given: &Value) -> bool {
    let Some(given) = given.as_object() else {
        return given.is_array() && variant["type"] == "array" || variant.get("anyOf").is_some();
    };
    let Some(properties) = variant["properties"].as_object() else {
        return variant["type"] == "object" || variant.get("anyOf").is_some();
    };
    let is_allowed = |(key, value): (&String, &Value)| {
        let choices = properties.get(key).map(|property| property["enum"].as_array());
        choices.is_some_and(|choices| choices.is_none_or(|choices| choices.contains(value)))
    };
    let mut required =
        variant["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    given.iter().all(is_allowed) && required.all(|key| given.contains_key(key))
}
