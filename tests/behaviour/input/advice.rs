//! A refusal says what arrived and how to mend it, so that a small model needs one more try.

use guarded_tools::Reason::*;

use crate::fixture::{call, delivered, refusal};

#[test]
fn the_message_says_what_arrived_and_what_to_do() {
    let optional = "It is optional: if you have no value, leave the key out.";
    for (tool, arguments, reason, advice) in [
        ("numbers", r#"{"byte":"null"}"#, WrongType, &*format!("You sent a string. {optional}")),
        ("numbers", r#"{"byte":"5"}"#, WrongType, "Write the number without quotes."),
        ("numbers", r#"{"byte":[5]}"#, WrongType, "You sent an array. Send one value"),
        ("numbers", r#"{"byte":2.5}"#, InvalidValue, "You sent a number with a fraction."),
        ("numbers", r#"{"signed":1e19}"#, InvalidValue, "a number with too many digits"),
        ("numbers", r#""{}""#, WrongType, "Send the JSON itself, not inside a string."),
        ("numbers", "```json\n{}\n```", InvalidJson, "You sent a code fence."),
        ("numbers", r#"{"byte":1"#, InvalidJson, "The text ends early."),
        ("numbers", "{'byte':1}", InvalidJson, "JSON has double quotes"),
        ("lists", r#"{"isOn":"True"}"#, WrongType, "Write true or false without quotes."),
        ("lists", r#"{"tags":"a"}"#, WrongType, "in [ ]. Each item is a string of 1 to 3"),
        ("lists", r#"{"tags":["a","b","c"]}"#, InvalidLength, "You sent too many items."),
        ("lists", r#"{"tags":[1,2]}"#, WrongType, "At `tags[0]`, `tags[1]`: You sent a number."),
        ("texts", r#"{"title":" "}"#, InvalidLength, &format!("an empty string. {optional}")),
        ("texts", r#"{"title":"abcde"}"#, InvalidLength, "a string that is too long"),
        ("texts", r#"{"hosts":["x"]}"#, InvalidValue, r#"The form is "192.0.2.1"."#),
        ("order", "{}", MissingField, "It needs: items."),
        ("order", r#"{"order":null}"#, WrongType, "A value is required."),
        ("order", &delivered("{}"), MissingField, "pickup has no other key; post has city, gift"),
        ("update", r#"{"estimate":"null"}"#, WrongType, "write null without quotes to clear it"),
        ("plain", r#"{"ids":[1,1]}"#, InvalidValue, "You sent the same item twice."),
        ("typed", r#"{"amount":5}"#, WrongType, r#"Put it in quotes. The form is "12.50"."#),
        ("typed", r#"{"day":"May 6"}"#, InvalidValue, r#"The form is "2031-01-31"."#),
        ("typed", r#"{"at":"noon"}"#, InvalidValue, r#"The form is "2031-01-31T09:30:00"."#),
    ] {
        let text = refusal(tool, arguments, reason);
        assert!(text["message"].as_str().unwrap().contains(advice), "{arguments}: {text}");
    }
}

/// Leaving out an amount or a path often means "all".
#[test]
fn a_value_that_only_breaks_a_rule_is_not_talked_into_absence() {
    assert!(!refusal("numbers", r#"{"byte":256}"#, InvalidValue).to_string().contains("optional"));
}

#[test]
fn the_new_rules_are_put_in_words() {
    let forms = "a string of at most 3 characters; or a number; or true or false; or an array of at \
                 most 2 items; or null";
    for (tool, arguments, reason, allowed) in [
        ("numbers", r#"{"signed":"1"}"#, WrongType, "an integer"),
        ("numbers", r#"{"big":-1}"#, InvalidValue, "an integer of at least 0"),
        ("plain", r#"{"step":0}"#, InvalidValue, "an integer from -128 to 127, other than 0"),
        ("plain", r#"{"-n":0}"#, InvalidValue, "one of: 1, 5, -2"),
        ("plain", r#"{"ids":1}"#, WrongType, "an array with no item twice"),
        ("typed", r#"{"local":"x"}"#, InvalidValue, r#"one of: "::1", "127.0.0.1""#),
        ("typed", r#"{"day":"x"}"#, InvalidValue, "a string that is a valid date"),
        (
            "typed",
            r#"{"amount":"0"}"#,
            InvalidValue,
            "a string that is a valid Money from 0.01 to 500",
        ),
        ("open", r#"{"labels":1}"#, WrongType, "an object of at most 2 keys"),
        ("unions", "{}", MissingField, forms),
    ] {
        assert_eq!(refusal(tool, arguments, reason)["problems"][0]["allowed"], allowed);
    }
}

#[test]
fn the_host_hears_what_the_model_does_not() {
    for (tool, arguments, cause) in [
        ("typed", r#"{"wait":-2}"#, "`wait` does not convert: -2 is no duration"),
        ("mistaken", "{}", r#"`min = "0,01"` of `amount` is no valid Money"#),
    ] {
        let (outcome, received) = call(tool, arguments);
        assert_eq!((outcome.error(), received), (Some(cause), None));
        assert!(!outcome.text().contains(cause));
    }
}
