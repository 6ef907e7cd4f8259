//! Responses that `parse` refuses, so that none of their calls can run.

use guarded_tools::ErrorKind::{self, *};
use guarded_tools::Provider::{self, *};
use serde_json::json;

use crate::{ALL, MODELS, response};

fn valid(provider: Provider) -> String {
    response(provider, Some(r#""id_1""#), Some(r#"{"a":1,"b":2}"#))
}

#[track_caller]
fn assert_fails(provider: Provider, response: &str, kind: ErrorKind, cause: &str) {
    let error = provider.parse(response).unwrap_err();
    assert_eq!(error.kind(), kind, "{provider:?}: {error}");
    assert!(error.to_string().contains(cause), "{provider:?}: {error}");
}

#[test]
fn a_turn_that_did_not_end_normally_gives_no_calls() {
    for (provider, kind, reasons) in [
        (OpenAiResponses, ReplyCutOff, "incomplete in_progress queued cancelled"),
        (OpenAiResponses, ReplyFailed, "failed brand_new"),
        (OpenAiChat, ReplyCutOff, "length model_length"),
        (OpenAiChat, ReplyFiltered, "content_filter"),
        (OpenAiChat, ReplyFailed, "error brand_new"),
        (Anthropic, ReplyCutOff, "max_tokens server_timeout"),
        (Anthropic, ContextOverflow, "model_context_window_exceeded"),
        (Anthropic, ReplyFiltered, "refusal"),
        (Anthropic, ReplyFailed, "schema_enforcement_failed brand_new"),
        (Gemini, ReplyCutOff, "MAX_TOKENS CONTINUATION"),
        (Gemini, ReplyFiltered, "ESCALATION LANGUAGE PUP_LIMITED_DISABLED MODEL_ARMOR SPII"),
        (Gemini, ReplyFiltered, "SAFETY RECITATION PROHIBITED_CONTENT IMAGE_SAFETY"),
        (Gemini, ReplyFailed, "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS"),
        (Bedrock, ReplyCutOff, "max_tokens"),
        (Bedrock, ContextOverflow, "model_context_window_exceeded"),
        (Bedrock, ReplyFiltered, "guardrail_intervened content_filtered"),
        (Bedrock, ReplyFailed, "malformed_tool_use malformed_model_output brand_new"),
    ] {
        let normal = match provider {
            OpenAiResponses => "completed",
            OpenAiChat => "tool_calls",
            Gemini => "STOP",
            _ => "tool_use",
        };
        for reason in reasons.split(' ') {
            assert_fails(provider, &valid(provider).replacen(normal, reason, 1), kind, reason);
        }
    }
}

#[test]
fn an_incomplete_response_says_why() {
    for (reason, kind) in [("max_output_tokens", ReplyCutOff), ("content_filter", ReplyFiltered)] {
        let details = format!(r#""incomplete","incomplete_details":{{"reason":"{reason}"}}"#);
        let response = valid(OpenAiResponses).replace(r#""completed""#, &details);
        assert_fails(OpenAiResponses, &response, kind, reason);
    }
}

#[test]
fn a_piece_of_a_stream_is_not_a_turn() {
    for (provider, from, to, cause) in [
        (Anthropic, r#":"tool_use","content"#, r#":null,"content"#, "stop_reason"),
        (Gemini, r#""finishReason":"STOP","#, "", "finishReason"),
        (Gemini, r#""name""#, r#""willContinue":true,"name""#, "part of its arguments"),
        (OpenAiResponses, r#""name""#, r#""status":"incomplete","name""#, "incomplete"),
    ] {
        assert_fails(provider, &valid(provider).replace(from, to), ReplyCutOff, cause);
    }
    let chunk = valid(OpenAiChat).replace("message", "delta");
    assert_fails(OpenAiChat, &chunk, MalformedReply, "no `message`");
}

#[test]
fn a_refusal_and_a_blocked_prompt_are_errors() {
    let refusal = json!({"type": "refusal", "refusal": "No way."});
    for (provider, body, cause) in [
        (OpenAiChat, json!({"choices": [{"message": refusal}]}), "No way."),
        (
            OpenAiResponses,
            json!({"output": [{"type": "message", "content": [refusal]}]}),
            "No way.",
        ),
        (Gemini, json!({"promptFeedback": {"blockReason": "BLOCKLIST"}}), "BLOCKLIST"),
    ] {
        assert_fails(provider, &body.to_string(), ReplyFiltered, cause);
    }
}

#[test]
fn an_error_body_is_passed_on_whichever_server_sent_it() {
    let google = json!({"error": {"code": 500, "message": "Slow.", "status": "INTERNAL"}});
    for (body, cause) in [
        (json!({"error": {"message": "Slow.", "type": "t", "code": "rate"}}), "rate: Slow."),
        (json!({"type": "error", "error": {"type": "busy", "message": "Slow."}}), "busy: Slow."),
        (json!([google]), "INTERNAL: Slow."),
        (google, "INTERNAL: Slow."),
        (json!({"status": "failed", "output": [], "error": {"message": "Slow."}}), ": Slow."),
        (json!({"message": "Slow."}), ": Slow."),
        (json!({"Message": "Slow."}), ": Slow."),
        (json!({"detail": "Slow."}), ": Slow."),
        (json!({"error": "Slow."}), ": Slow."),
        (json!({"object": "error", "message": "Slow.", "type": "rate"}), "rate: Slow."),
        (json!({"object": "error", "message": {"detail": [{"msg": "Extra"}]}}), "Extra"),
        (json!({"detail": [{"msg": "Extra inputs"}]}), "Extra inputs"),
        (json!({"error": {"code": 500}}), "500"),
    ] {
        for provider in MODELS {
            assert_fails(provider, &body.to_string(), ProviderError, cause);
        }
    }
}

#[test]
fn a_cause_inside_the_first_candidate_is_passed_on() {
    let body = valid(OpenAiChat)
        .replace(r#""finish_reason":"tool_calls""#, r#""error":{"message":"upstream hung up"}"#);
    assert_fails(OpenAiChat, &body, ErrorKind::ProviderError, "upstream hung up");

    let failed = r#""MALFORMED_FUNCTION_CALL","finishMessage":"no such function""#;
    let body = valid(Gemini).replace(r#""STOP""#, failed);
    assert_fails(Gemini, &body, ErrorKind::ReplyFailed, "CALL: no such function");
}

#[test]
fn a_message_beside_a_whole_turn_is_no_error() {
    let response = valid(OpenAiChat).replacen('{', r#"{"message":"Success","error":null,"#, 1);
    assert_eq!(OpenAiChat.parse(&response).unwrap().calls().len(), 1);
}

#[test]
fn a_malformed_response_names_the_cause() {
    for provider in ALL {
        let valid = valid(provider);
        for (response, cause) in [
            (" \n".to_owned(), "it is empty"),
            ("<html>Bad Gateway</html>".to_owned(), "Bad Gateway"),
            (format!("data: {valid}\n\n"), "event stream"),
            (format!("{valid}{valid}"), "trailing characters"),
            ("null".to_owned(), "not an object"),
            (format!("[{valid}]"), "not an object"),
            ("{}".to_owned(), "this is not a"),
            (valid.replace(r#""name""#, r#""nom""#), "missing field `name`"),
            (valid.replace(r#""add""#, "5"), "expected a string"),
            (valid.replace(r#""name""#, r#""name":"send","name""#), "duplicate field `name`"),
        ] {
            assert_fails(provider, &response, MalformedReply, cause);
        }
        for end in 1..valid.len() {
            assert_fails(provider, &valid[..end], MalformedReply, "not JSON");
        }
    }
}

#[test]
fn another_providers_response_is_refused() {
    for provider in ALL {
        for other in ALL.into_iter().filter(|other| *other != provider) {
            assert_fails(provider, &valid(other), MalformedReply, "this is not a");
        }
    }
}

#[test]
fn the_limit_is_sixteen_mebibytes() {
    let mut response = valid(Anthropic);
    response += &" ".repeat((16 << 20) - response.len());
    assert_eq!(Anthropic.parse(&response).unwrap().calls().len(), 1);
    response.push(' ');
    for provider in ALL {
        assert_fails(provider, &response, ReplyTooLarge, "16 MiB");
    }
}

#[test]
fn an_error_is_one_short_line_whatever_the_response_holds() {
    let hostile = format!("\u{1b}[2J\n{}", "я".repeat(50_000));
    for body in [
        json!({"error": {"message": hostile}}).to_string(),
        json!({"content": [], "stop_reason": hostile}).to_string(),
        json!({"content": hostile, "stop_reason": "end_turn"}).to_string(),
        hostile,
    ] {
        let error = Anthropic.parse(&body).unwrap_err().to_string();
        assert!(error.len() < 1_500 && !error.contains(char::is_control), "{error}");
    }
}

#[test]
fn a_call_that_groq_could_not_read_is_a_failed_turn() {
    let error = json!({"message": "Failed to call a function.", "type": "invalid_request_error",
                       "code": "tool_use_failed", "failed_generation": "<function=add"});
    let body = json!({"error": error}).to_string();
    assert_fails(OpenAiChat, &body, ReplyFailed, "tool_use_failed: Failed to call a function.");
    assert_eq!(OpenAiChat.stream().push(&body).unwrap_err().kind(), ReplyFailed);
}

#[test]
fn a_call_of_the_old_functions_api_is_not_taken_for_an_empty_turn() {
    let message = json!({"function_call": {"name": "add", "arguments": "{}"}});
    let body = json!({"choices": [{"finish_reason": "function_call", "message": message}]});
    assert_fails(OpenAiChat, &body.to_string(), ReplyFailed, "function_call");
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn the_limit_is_half_a_million_values() {
    let with_zeros = |provider, count: usize| {
        let arguments = format!(r#"{{"a":[{}0]}}"#, "0,".repeat(count - 1));
        response(provider, Some(r#""id_1""#), Some(&arguments))
    };
    // The turn has six values of its own.
    assert_eq!(Anthropic.parse(&with_zeros(Anthropic, 499_994)).unwrap().calls().len(), 1);
    assert_fails(Anthropic, &with_zeros(Anthropic, 499_995), ReplyTooLarge, "500,000");
    for provider in MODELS {
        assert_fails(provider, &with_zeros(provider, 500_000), ReplyTooLarge, "500,000");
    }
}
