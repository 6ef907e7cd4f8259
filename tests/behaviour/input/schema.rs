//! What `input_schema()` says.

use guarded_tools::Agent;
use serde_json::{Value, json};

use crate::fixture::{Everything, OrderInput};

pub fn schema(name: &str) -> Value {
    Everything::tools().iter().find(|tool| tool.name() == name).unwrap().input_schema()
}

#[test]
fn nested_types_are_inlined_closed_and_described() {
    let item = json!({
        "type": "object",
        "properties": {
            "sku": {
                "type": "string",
                "maxLength": 6,
                "pattern": "^(?:[A-Z]{2}-[0-9]+)$",
                "description": "A stock number.",
            },
            "count": { "type": "integer", "minimum": 1, "maximum": 9, "default": 1 },
        },
        "required": ["sku"],
        "additionalProperties": false,
    });
    let order = &schema("order")["properties"]["order"]["properties"];
    assert_eq!(
        order["items"],
        json!({ "type": "array", "items": item, "minItems": 1, "maxItems": 2 })
    );
    assert_eq!(order["delivery"]["anyOf"][1]["properties"]["gift"], item);
    assert_eq!(order["delivery"]["anyOf"][1]["description"], "By post.");
    let priority = json!({
        "type": "string",
        "enum": ["low", "normal", "very_high"],
        "description": "How urgent it is.\nvery_high: Wakes someone up.",
        "default": "normal",
    });
    assert_eq!(order["priority"], priority);
}

#[test]
fn context_is_not_in_the_schema() {
    let empty = json!({ "type": "object", "properties": {}, "required": [], "additionalProperties": false });
    assert_eq!(schema("nothing"), empty);
}

#[test]
fn properties_are_in_declaration_order() {
    let schema = schema("lists");
    assert!(schema["properties"].as_object().unwrap().keys().eq(["tags", "grid", "isOn"]));
}

#[test]
fn schemars_gives_the_same_schema() {
    let mut by_schemars = schemars::schema_for!(OrderInput);
    assert_eq!(by_schemars.remove("title"), Some("OrderInput".into()));
    by_schemars.remove("$schema");
    assert_eq!(by_schemars.to_value(), schema("order"));
}
