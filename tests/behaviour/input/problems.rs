//! What a refusal tells the model, and what it never does.

use guarded_tools::Reason::*;
use serde_json::json;

use crate::fixture::{delivered, refusal};

#[test]
fn all_problems_come_together_with_what_is_allowed() {
    let text = refusal("numbers", r#"{"bounded":101,"byte":"1","x":1,"y":2}"#, ForbiddenField);
    let keys = "only these keys: byte, big, signed, bounded, single, double";
    let expected = json!([
        { "path": "$", "reason": "forbidden_field", "allowed": keys },
        { "path": "byte", "reason": "wrong_type", "allowed": "an integer from 0 to 255" },
        { "path": "bounded", "reason": "invalid_value", "allowed": "an integer from -100 to 100" },
    ]);
    assert_eq!(text["problems"], expected);
}

#[test]
fn each_kind_of_rule_is_put_in_words() {
    for (tool, arguments, reason, allowed) in [
        ("texts", r#"{"title":""}"#, InvalidLength, "a string of 1 to 4 characters after trimming"),
        ("texts", r#"{"title":"a\nb"}"#, InvalidValue, "one line"),
        ("texts", r#"{"either":"c"}"#, InvalidValue, "a string matching ^(?:a|b)$"),
        ("texts", r#"{"hosts":["x"]}"#, InvalidValue, "a string that is a valid IpAddr"),
        ("numbers", r#"{"single":1}"#, InvalidValue, "a number from 0.0 to 0.1"),
        ("lists", r#"{"grid":[]}"#, InvalidLength, "an array of 1 to 2 items"),
        ("lists", r#"{"grid":[1]}"#, WrongType, "an array"),
        ("lists", "{}", EmptyUpdate, "a value for at least one of: tags, grid, isOn"),
        ("order", &delivered(r#"{"type":"x"}"#), InvalidValue, "one of: pickup, post"),
        ("nothing", r#"{"x":1}"#, ForbiddenField, "no keys"),
    ] {
        assert_eq!(refusal(tool, arguments, reason)["problems"][0]["allowed"], allowed);
    }
}

#[test]
fn the_leading_reason_is_chosen_before_the_list_is_cut() {
    let arguments = format!(r#"{{"steps":[{}0],"is_admin":true}}"#, "true,".repeat(100));
    let text = refusal("texts", &arguments, ForbiddenField);
    let problems = text["problems"].as_array().unwrap();
    assert_eq!(problems.len(), 20);
    assert_eq!(
        [&problems[0]["path"], &problems[1]["path"], &problems[19]["path"]],
        ["$", "steps[0]", "steps[18]"]
    );
}

#[test]
fn nothing_that_the_model_sent_comes_back() {
    let long_key = format!(r#"{{"{}":1}}"#, "CANARY".repeat(100_000));
    for (tool, arguments, reason) in [
        ("nothing", &*long_key, ForbiddenField),
        ("nothing", "CANARY", InvalidJson),
        ("nothing", r#""CANARY""#, WrongType),
        ("texts", r#"{"hosts":["CANARY"],"either":"CANARY","title":"CANARY"}"#, InvalidLength),
        ("numbers", r#"{"byte":{"CANARY":"CANARY"},"bounded":424242}"#, WrongType),
        ("order", &delivered(r#"{"CANARY":1,"type":"CANARY"}"#), InvalidValue),
        ("CANARY", "{}", UnknownTool),
    ] {
        let text = refusal(tool, arguments, reason).to_string();
        assert!(
            !text.contains("CANARY") && !text.contains("424242") && text.len() < 1000,
            "{text}"
        );
    }
}

#[test]
fn bad_syntax_is_named_and_located() {
    for (arguments, cause) in [
        (r#"{"title":"CANARY",}"#, "trailing comma at line 1 column 19"),
        ("{\"title\":\"CANARY\nCANARY\"}", "control character"),
        (r#"{"title":"C:\CANARY"}"#, "invalid escape at line 1 column 14"),
        (r#"{"title":"CANARY"#, "EOF while parsing a string"),
        ("{\n  CANARY: 1\n}", "key must be a string at line 2 column 3"),
        ("```CANARY\n{}\n```", "expected value at line 1 column 1"),
        ("{} CANARY", "trailing characters at line 1 column 4"),
    ] {
        let text = refusal("texts", arguments, InvalidJson).to_string();
        assert!(text.contains(cause) && !text.contains("CANARY"), "{text}");
    }
}
