//! What each dialect keeps, moves and drops.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Agent, Reason, Status, agent, block_on, input, tool};
use serde_json::{Value, json};

use crate::tools::{Wide, named, session};
use crate::{ALL, MODELS, defined, keeps_order, unwrap};

fn properties(provider: Provider, tool: &str) -> Value {
    defined(provider, &[named(tool)]).remove(0).schema["properties"].take()
}

/// The schema and all those inside it.
fn nodes(schema: &Value) -> Vec<&Value> {
    let properties = schema["properties"].as_object().into_iter().flat_map(|map| map.values());
    let variants = schema["anyOf"].as_array().into_iter().flatten();
    let inner = properties.chain(variants).chain(schema.get("items"));
    [schema].into_iter().chain(inner.flat_map(nodes)).collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn each_provider_has_its_envelope() {
    let (name, description) = ("no_arguments", "No arguments");
    let schema =
        json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    let function =
        json!({"name": name, "description": description, "parameters": schema, "strict": true});
    let expected = [
        json!({"type": "function", "name": name, "description": description, "parameters": schema,
               "strict": true}),
        json!({"type": "function", "function": function}),
        json!({"name": name, "description": description, "input_schema": schema, "strict": true}),
        json!({"functionDeclarations":
            [{"name": name, "description": description, "parametersJsonSchema": schema}]}),
        json!({"toolSpec": {"name": name, "description": description,
                            "inputSchema": {"json": schema}, "strict": true}}),
        json!({"name": name, "description": description, "inputSchema": schema, "annotations":
            {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}}),
    ];
    for (provider, expected) in ALL.into_iter().zip(expected) {
        assert_eq!(provider.definitions([named(name)]), json!([expected]));
        assert_eq!(provider.definitions(&Wide::tools()[..0]), json!([]));
    }
}

#[test]
fn tools_come_by_value_by_reference_or_as_a_slice_and_give_the_same_bytes() {
    let tools = Wide::tools();
    for provider in ALL {
        let bytes = provider.definitions(session().0.tools()).to_string();
        assert_eq!(provider.definitions(&tools).to_string(), bytes);
        assert_eq!(provider.definitions(tools.as_slice()).to_string(), bytes);
    }
}

#[test]
fn tools_and_properties_keep_their_order() {
    let tools = Wide::tools();
    let declared = ["title", "code", "request", "address", "description"];
    for provider in ALL {
        let all = defined(provider, &tools);
        assert!(all.iter().map(|tool| &*tool.name).eq(tools.iter().map(|tool| tool.name())));
        let schema = defined(provider, &[named("strings")]).remove(0).schema;
        assert_eq!(schema["required"], json!(declared));
        assert_eq!(keys(&schema["properties"]) == declared, keeps_order());
    }
}

#[test]
fn a_dialect_has_only_the_keywords_that_its_provider_takes() {
    let common = "type description properties required additionalProperties items enum anyOf";
    for provider in ALL {
        for tool in defined(provider, &Wide::tools()) {
            let own = match (provider, tool.strict) {
                (Anthropic | Bedrock, Some(true)) => "minItems",
                (Gemini, _) => "minItems maxItems minimum maximum",
                (_, Some(true)) => "minItems maxItems minimum maximum minLength maxLength pattern",
                _ => "minItems maxItems minimum maximum minLength maxLength pattern default",
            };
            assert_eq!(tool.schema["type"], "object");
            for node in nodes(&tool.schema) {
                let known = |key: &str| common.split(' ').chain(own.split(' ')).any(|k| k == key);
                assert!(keys(node).into_iter().all(known), "{provider:?}: {node}");
                // Typed or a union, and never both: so no union at the root either.
                assert_ne!(node.get("type").is_some(), node.get("anyOf").is_some(), "{node}");
                assert_eq!(node["type"] == "object", node["additionalProperties"] == false);
                assert!(node["type"].is_string() || node.get("enum").is_none(), "{node}");
            }
        }
    }
}

#[test]
fn openai_requires_every_field_and_lets_null_stand_for_absent() {
    let only_null = json!({"type": "null"});
    for provider in [OpenAiResponses, OpenAiChat] {
        let optionals = properties(provider, "optionals");
        assert_eq!(optionals["note"], json!({"type": ["string", "null"]}));
        assert_eq!(
            optionals["limit"],
            json!({"type": ["integer", "null"], "minimum": 0, "maximum": 100,
                   "description": "Default: 20"})
        );
        assert_eq!(
            optionals["priority"],
            json!({"anyOf": [{"type": "string", "enum": ["low", "high"]}, only_null],
                   "description": "high: Wakes someone."})
        );
        assert_eq!(
            [&optionals["line"]["anyOf"][1], &optionals["tags"]["anyOf"][1]],
            [&only_null; 2]
        );

        for tool in defined(provider, &Wide::tools()).iter().filter(|t| t.strict == Some(true)) {
            for object in nodes(&tool.schema).into_iter().filter(|node| node["type"] == "object") {
                let required = object["required"].as_array().unwrap();
                assert_eq!(required.len(), keys(&object["properties"]).len(), "{object}");
            }
        }
    }
}

#[test]
fn the_nulls_that_openai_forces_are_accepted() {
    let optionals = properties(OpenAiResponses, "optionals");
    let nulls: Value = keys(&optionals).into_iter().map(|key| (key, Value::Null)).collect();
    assert_eq!(block_on(session().0.call("optionals", &nulls.to_string())).status(), Status::Done);
}

#[test]
fn elsewhere_an_optional_field_is_neither_required_nor_nullable() {
    for provider in [Anthropic, Gemini, Bedrock, Mcp] {
        let schema = defined(provider, &[named("optionals")]).remove(0).schema;
        assert_eq!(schema["required"], json!([]));
        assert!(!schema.to_string().contains("null"), "{schema}");
    }
}

#[test]
fn anthropic_and_bedrock_get_bounds_in_words() {
    let words = |kind: &str, text: &str| json!({"type": kind, "description": text});
    for provider in [Anthropic, Bedrock] {
        assert_eq!(
            properties(provider, "numbers"),
            json!({
                "byte": words("integer", "A number from 0 to 255."),
                "small": words("integer", "A number from -32768 to 32767."),
                "count": words("integer", "A number of at least 0."),
                "id": words("integer", "A number of at least 0."),
                "offset": {"type": "integer"},
                "rating": words("integer", "A number from 1 to 10."),
                "huge": words("integer", "A number from 0 to 10000000000000000."),
                "share": words("number", "A number from 0.1 to 0.9."),
                "real": {"type": "number"},
                "flag": {"type": "boolean"},
            })
        );
        let lists = properties(provider, "lists");
        assert_eq!(
            lists["tags"],
            json!({"type": "array", "minItems": 1, "description": "An array of 2 to 5 items.",
                   "items": words("string", "A string of at most 10 characters.")})
        );
        assert_eq!(
            lists["some"],
            json!({"type": "array", "items": {"type": "boolean"}, "minItems": 1})
        );
        assert_eq!(lists["grid"]["description"], "An array of at most 3 items.");
        assert_eq!(lists["grid"]["items"].get("description"), None);
    }
}

#[test]
fn moved_rules_follow_the_doc_comment() {
    for provider in [Anthropic, Gemini, Bedrock] {
        let strings = properties(provider, "strings");
        let title = "What to call it.\nA string of 1 to 80 characters.";
        assert_eq!(strings["title"], json!({"type": "string", "description": title}));
        let code = "Must match the regular expression ^(?:[A-Z]-[0-9]+)$";
        assert_eq!(strings["code"]["description"], code);
        let sku = &properties(provider, "order")["lines"]["items"]["properties"]["sku"];
        assert_eq!(sku["description"], "An article number.\nA string of at most 12 characters.");
        assert_eq!(properties(provider, "optionals")["language"]["description"], "Default: \"en\"");
    }
}

#[test]
fn a_moved_rule_is_still_enforced() {
    let call = r#"{"tags": ["one"], "some": [true], "grid": [], "gaps": []}"#;
    assert_eq!(block_on(session().0.call("lists", call)).reason(), Some(Reason::InvalidLength));
}

#[test]
fn openai_keeps_patterns_that_do_not_look_around() {
    let strings = properties(OpenAiResponses, "strings");
    assert_eq!(strings["code"], json!({"type": "string", "pattern": "^(?:[A-Z]-[0-9]+)$"}));
    let request = r"Must match the regular expression ^(?:.*\bplease\b.*)$";
    assert_eq!(strings["request"], json!({"type": "string", "description": request}));
}

#[test]
fn no_bound_is_too_large_for_a_double() {
    for provider in [OpenAiResponses, OpenAiChat, Gemini, Mcp] {
        let numbers = properties(provider, "numbers");
        assert_eq!(numbers["count"], json!({"type": "integer", "minimum": 0, "maximum": u32::MAX}));
        assert_eq!(numbers["id"], json!({"type": "integer", "minimum": 0}));
        assert_eq!(numbers["offset"], json!({"type": "integer"}));
        assert_eq!(numbers["huge"]["description"], "A number of at most 10000000000000000.");
    }
}

#[test]
fn at_least_one_moves_into_the_tools_description() {
    let expected = "Change a name or a note.\nGive a value for at least one of: name, note.";
    for provider in ALL {
        let tools = [named("update")];
        for definitions in [provider.definitions(tools), provider.non_strict_definitions(tools)] {
            let tool = unwrap(provider, &definitions).remove(0);
            assert_eq!(tool.description, expected);
            assert_eq!([tool.schema.get("anyOf"), tool.schema.get("description")], [None; 2]);
        }
    }
}

#[test]
fn input_schema_keeps_every_rule_as_a_keyword() {
    let any_of = json!([{"required": ["name"]}, {"required": ["note"]}]);
    assert_eq!(named("update").input_schema()["anyOf"], any_of);
    assert_eq!(named("numbers").input_schema()["properties"]["huge"]["maximum"], 10_u64.pow(16));
    for name in ["strings", "lists", "order", "optionals", "meet"] {
        assert_eq!(defined(Mcp, &[named(name)])[0].schema, named(name).input_schema());
    }
}

#[test]
fn with_strict_off_rules_are_keywords_again() {
    let tools = ["numbers", "lists", "order", "optionals", "meet"].map(named);
    for provider in [OpenAiResponses, OpenAiChat, Anthropic] {
        let definitions = provider.non_strict_definitions(tools);
        for (tool, portable) in unwrap(provider, &definitions).iter().zip(defined(Mcp, &tools)) {
            // Claude on Vertex refuses the key.
            let off = (provider != Anthropic).then_some(false);
            assert_eq!((tool.strict, &tool.schema), (off, &portable.schema));
        }
    }
    for provider in [Gemini, GeminiInteractions, Mcp] {
        assert_eq!(provider.non_strict_definitions(tools), provider.definitions(tools));
    }
}

#[input]
struct Nothing {}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn file_report(
    #[arg(pattern = r"\d{4}")] year: String,
    #[arg(max_len = 2000)] body: String,
    #[arg(max_items = 1999)] marks: Vec<Nothing>,
) -> usize {
    year.len() + body.len() + marks.len()
}

#[agent(permissions = "none", tools(file_report))]
struct Reporter;

#[test]
fn with_strict_off_nothing_is_left_that_a_lookalike_refuses() {
    let nothing = json!({"type": "object", "properties": {}, "additionalProperties": false});
    for provider in [OpenAiResponses, OpenAiChat, Anthropic] {
        let definitions = provider.non_strict_definitions([named("send"), Reporter::tools()[0]]);
        let tools = unwrap(provider, &definitions);
        assert_eq!(tools[0].schema, nothing);
        let properties = &tools[1].schema["properties"];
        assert_eq!(
            [&properties["body"], &properties["marks"]],
            [
                &json!({"type": "string", "description": "A string of at most 2000 characters."}),
                &json!({"type": "array", "items": nothing,
                        "description": "An array of at most 1999 items."}),
            ]
        );
        assert_eq!(keys(&properties["year"]).len(), 2);
        assert!(properties["year"]["description"].as_str().unwrap().starts_with("Must match"));
    }
}

#[test]
fn with_strict_off_bedrock_suits_nova() {
    for tool in unwrap(Bedrock, &Bedrock.non_strict_definitions(Wide::tools())) {
        let mut root = keys(&tool.schema);
        root.sort_unstable();
        assert_eq!((tool.strict, &root[..]), (None, &["properties", "required", "type"][..]));
    }
}

#[test]
fn strict_is_always_written_where_it_exists_and_is_taken() {
    let anthropic = defined(Anthropic, &Wide::tools());
    assert!(anthropic.iter().all(|tool| tool.strict != Some(false)));
    assert!(anthropic.iter().any(|tool| tool.strict.is_none()));
    for provider in MODELS.into_iter().filter(|provider| *provider != Anthropic) {
        let tools = defined(provider, &Wide::tools());
        assert!(tools.iter().all(|tool| tool.strict.is_some() == (provider != Gemini)));
    }
}

#[test]
fn mcp_annotations_come_from_the_declaration() {
    for (name, read_only, destructive, open_world) in [
        ("add", true, false, false),
        ("read_inbox", true, false, true),
        ("fetch", false, false, true),
        ("update", false, true, false),
        ("delete", false, true, false),
        ("send", false, true, true),
    ] {
        let expected = json!({"readOnlyHint": read_only, "destructiveHint": destructive,
                              "openWorldHint": open_world});
        assert_eq!(Mcp.definitions([named(name)])[0]["annotations"], expected, "{name}");
    }
}

#[test]
fn an_optional_item_of_a_list_may_be_null() {
    let expected = json!({"anyOf": [{"type": "string"}, {"type": "null"}]});
    assert_eq!(named("lists").input_schema()["properties"]["gaps"]["items"], expected);
    for provider in [Anthropic, Gemini, Bedrock, Mcp] {
        assert_eq!(properties(provider, "lists")["gaps"]["items"], expected);
    }
}
