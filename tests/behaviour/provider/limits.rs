//! Past a provider's limits a tool stops being strict, and the request still goes through.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Agent, Session};

use crate::forms::Forms;
use crate::tools::{Wide, named};
use crate::{defined, keeps_order};

fn strict(provider: Provider, names: &[&str]) -> Vec<bool> {
    let tools: Vec<_> = names.iter().map(|name| named(name)).collect();
    defined(provider, &tools).iter().map(|tool| tool.strict == Some(true)).collect()
}

#[test]
fn anthropic_takes_twenty_strict_tools() {
    for provider in [Anthropic, Bedrock] {
        assert_eq!(strict(provider, &["add"; 22]), [&[true; 20][..], &[false; 2]].concat());
    }
    assert_eq!(strict(OpenAiResponses, &["add"; 22]), [true; 22]);
}

#[test]
fn anthropic_takes_twenty_four_optional_fields_at_any_depth() {
    for provider in [Anthropic, Bedrock] {
        let tools = ["twelve_optional", "twelve_optional", "repeat", "add"];
        assert_eq!(strict(provider, &tools), [true, true, false, true]);
    }
}

#[test]
fn anthropic_takes_sixteen_unions() {
    for provider in [Anthropic, Bedrock] {
        let tools = [&["four_unions"; 4][..], &["lists", "add"]].concat();
        assert_eq!(strict(provider, &tools), [true, true, true, true, false, true]);
    }
}

#[test]
fn a_tool_that_falls_back_spends_nothing_and_gets_its_keywords() {
    let tools = ["twelve_optional", "repeat", "twelve_optional", "optionals"];
    assert_eq!(strict(Anthropic, &tools), [true, true, false, true]);
    let last = defined(Anthropic, &[named("add"); 21]).remove(20);
    assert_eq!(last.schema, named("add").input_schema());
}

#[test]
fn adding_a_tool_at_the_end_changes_none_before_it() {
    let tools = Wide::tools();
    let all = Anthropic.definitions(&tools);
    for count in 0..tools.len() {
        let some = Anthropic.definitions(&tools[..count]);
        assert_eq!(some.as_array().unwrap()[..], all.as_array().unwrap()[..count]);
    }
}

#[test]
fn openai_takes_ten_levels_and_no_quote_in_an_enum() {
    for provider in [OpenAiResponses, OpenAiChat] {
        let tools = ["ten_levels", "eleven_levels", "quoted_enum", "add"];
        assert_eq!(strict(provider, &tools), [true, false, false, true]);
    }
}

#[test]
fn openai_needs_the_variants_of_a_union_to_start_differently() {
    // Sorted, two variants of `meet` start with `city` and not with their tag.
    assert_eq!(strict(OpenAiResponses, &["meet", "four_unions"]), [keeps_order(), true]);
}

#[test]
fn a_tool_that_strict_mode_cannot_state_is_not_strict() {
    let not_strict = |provider| -> Vec<String> {
        let tools = Forms::tools().into_iter().flat_map(|tool| defined(provider, &[tool]));
        tools.filter(|tool| tool.strict != Some(true)).map(|tool| tool.name).collect()
    };
    for provider in [OpenAiResponses, OpenAiChat] {
        assert_eq!(not_strict(provider), ["clear", "map", "any_value", "same_first_key"]);
    }
    for provider in [Anthropic, Bedrock] {
        assert_eq!(not_strict(provider), ["map", "any_value"]);
    }
}

#[test]
fn declare_plan_fits_every_strict_mode() {
    let mut tools = Session::builder(Wide::default()).planning().build().tools();
    tools.retain(|tool| tool.name() == "declare_plan");
    for provider in [OpenAiResponses, OpenAiChat, Anthropic, Bedrock] {
        assert_eq!(defined(provider, &tools)[0].strict, Some(true));
    }
}
