//! How the forms of real tools are offered, and written into a threat model.

use guarded_tools::{Agent, Provider, ThreatModel, ToolInfo, agent, input, tool};
use serde_json::{Value, json};

use crate::fixture::Everything;
use crate::schema::schema;

fn named(name: &str) -> ToolInfo {
    Everything::tools().into_iter().find(|tool| tool.name() == name).unwrap()
}

/// Whether the tool is strict, and its properties.
fn offered(provider: Provider, tool: &str) -> (bool, Value) {
    let offer = provider.definitions([named(tool)])[0].take();
    let schema = offer.get("parameters").unwrap_or(&offer["input_schema"]);
    (offer["strict"] == true, schema["properties"].clone())
}

#[test]
fn a_tool_that_strict_mode_cannot_state_is_not_strict() {
    for (tool, openai, anthropic) in [
        ("update", false, true),
        ("open", false, false),
        ("plain", true, true),
        ("typed", true, true),
    ] {
        assert_eq!(offered(Provider::OpenAiResponses, tool).0, openai, "{tool}");
        assert_eq!(offered(Provider::Anthropic, tool).0, anthropic, "{tool}");
    }
}

#[test]
fn the_schema_says_that_null_clears() {
    let expected = json!({
        "anyOf": [{ "type": "string", "minLength": 1 }, { "type": "null" }],
        "description": "null clears it. Leaving it out does not.",
    });
    assert_eq!(schema("update")["properties"]["due"], expected);
    assert_eq!(offered(Provider::OpenAiResponses, "update").1["due"], expected);
}

#[test]
fn a_rule_without_a_strict_keyword_moves_into_words() {
    let full = &schema("plain")["properties"];
    assert_eq!(
        [&full["ids"]["uniqueItems"], &full["step"]["not"]],
        [&json!(true), &json!({ "const": 0 })]
    );
    for provider in [Provider::OpenAiResponses, Provider::Anthropic] {
        let text = offered(provider, "plain").1.to_string();
        assert!(text.contains("No item twice.") && text.contains("Not 0."), "{text}");
        assert!(!text.contains("uniqueItems") && !text.contains(r#""not""#), "{text}");
    }
}

#[test]
fn typed_strings_and_mirrors_are_described() {
    let expected = json!({
        "amount": { "type": "string", "description": "In euros.\nA valid Money.\nA value from 0.01 to 500." },
        "day": { "type": "string", "format": "date" },
        "at": { "type": "string", "description": "A valid NaiveDateTime." },
        "local": { "type": "string", "enum": ["::1", "127.0.0.1"] },
        "wait": { "type": "number", "default": 1.5 },
    });
    for (key, expected) in expected.as_object().unwrap() {
        assert_eq!(&schema("typed")["properties"][key], expected);
    }
    assert_eq!(schema("numbers")["properties"]["signed"], json!({ "type": "integer" }));
}

#[input(description = "Which part to show.")]
struct Page {
    size: u8,
    sort: Vec<String>,
}

const SMALL: Page = Page { size: 5, sort: Vec::new() };

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn list(
    #[arg(default = vec!["a".to_owned(), "b".into()])] kinds: Vec<String>,
    #[arg(default = Page { size: 20, sort: Vec::new() })] page: Page,
    #[arg(default = vec![std::process::id()])] processes: Vec<u32>,
    #[arg(default = SMALL)] preview: Page,
) -> usize {
    kinds.len() + page.sort.len() + processes.len() + preview.sort.len()
}

#[agent(permissions = "none", tools(list))]
struct Lister;

fn arguments_of<A: Agent>(tool: &str) -> Vec<Value> {
    let model: Value = ThreatModel::of::<A>().to_json().parse().unwrap();
    let tools = model["tools"].as_array().unwrap();
    tools.iter().find(|facts| facts["name"] == tool).unwrap()["arguments"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_constant_built_from_parts_is_in_the_schema() {
    let properties = &Lister::tools()[0].input_schema()["properties"];
    assert_eq!(properties["kinds"]["default"], json!(["a", "b"]));
    assert_eq!(properties["page"]["default"], json!({ "size": 20, "sort": [] }));
    assert_eq!(properties["preview"]["default"], json!({ "size": 5, "sort": [] }));
    assert_eq!(properties["page"]["description"], "Which part to show.");
    assert_eq!(properties["processes"].get("default"), None);
    // Committed threat models say so.
    assert_eq!(arguments_of::<Lister>("list")[0]["default"], "computed");
}

#[test]
fn the_threat_model_has_the_new_rules() {
    for (tool, name, key, expected) in [
        ("open", "labels", "open", json!("users name them")),
        ("open", "labels", "max", json!("2")),
        ("open", "labels.*", "max", json!("3")),
        ("open", "payload", "type", json!("any")),
        ("plain", "ids", "unique", json!(true)),
        ("plain", "step", "nonzero", json!(true)),
        ("plain", "-n", "one_of", json!(["-2", "1", "5"])),
        ("unions", "cell(text)", "max", json!("3")),
        ("unions", "targets[](by_id).note", "required", json!(false)),
        ("unions", "figure", "tag", json!("kind")),
        ("typed", "amount", "min_value", json!("0.01")),
        ("typed", "day", "format", json!("date")),
        ("typed", "wait", "converted", json!(true)),
    ] {
        let arguments = arguments_of::<Everything>(tool);
        let argument = arguments.iter().find(|argument| argument["name"] == name).unwrap();
        assert_eq!(argument[key], expected, "{argument}");
    }
}
