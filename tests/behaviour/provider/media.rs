//! Images and files in results.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Session, ToolCall, Turn, block_on};
use serde_json::{Value, json};

use crate::forms::Forms;
use crate::generated::APIS;

fn download(types: &[&str], bytes: usize) -> Turn {
    let arguments = json!({"types": types, "bytes": bytes}).to_string();
    block_on(Session::new(Forms).call_all([ToolCall::new("id_1", "download", arguments)]))
}

fn result(provider: Provider, turn: &Turn) -> Value {
    provider.results(turn).unwrap().remove(0)
}

#[test]
fn an_image_follows_the_text_in_each_apis_form() {
    let turn = download(&["image/png"], 3);
    let text = turn.outcomes()[0].text();
    let block = json!({"type": "text", "text": text});
    let source = json!({"type": "base64", "media_type": "image/png", "data": "AAAA"});
    for (provider, at, expected) in [
        (
            OpenAiResponses,
            "/output",
            json!([{"type": "input_text", "text": text},
                   {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]),
        ),
        (Anthropic, "/content/0/content", json!([block, {"type": "image", "source": source}])),
        (
            Gemini,
            "/parts/0/functionResponse/parts",
            json!([{"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]),
        ),
        (
            GeminiInteractions,
            "/result",
            json!([block, {"type": "image", "mime_type": "image/png", "data": "AAAA"}]),
        ),
        (
            Bedrock,
            "/content/0/toolResult/content",
            json!([{"text": text}, {"image": {"format": "png", "source": {"bytes": "AAAA"}}}]),
        ),
        (
            Mcp,
            "/content",
            json!([block, {"type": "image", "data": "AAAA", "mimeType": "image/png"}]),
        ),
    ] {
        assert_eq!(result(provider, &turn).pointer(at), Some(&expected), "{provider:?}");
    }
}

#[test]
fn a_type_that_an_api_cannot_carry_becomes_a_sentence() {
    let turn = download(&["application/pdf; version=1.7", "application/zip"], 3);
    for provider in APIS {
        let result = result(provider, &turn).to_string();
        let sentence =
            "[Attachment 2 was left out: this API cannot carry application/zip in a tool";
        assert!(result.contains(sentence), "{result}");
        let carried = usize::from(provider != OpenAiChat);
        let found = ["AAAA", "Attachment 1 was left out"].map(|text| result.matches(text).count());
        assert_eq!(found, [carried, 1 - carried], "{result}");
    }
    assert_eq!(result(Mcp, &turn)["content"][2]["resource"]["blob"], "AAAA");
}

#[test]
fn an_empty_or_too_large_image_is_left_out() {
    let (empty, large) = (download(&["image/png"], 0), download(&["image/png"], 3_750_001));
    for provider in APIS {
        assert!(result(provider, &empty).to_string().contains("left out: it is empty."));
    }
    for provider in [Anthropic, Bedrock] {
        let result = result(provider, &large).to_string();
        assert!(result.contains("over 3750000 bytes") && !result.contains("AAAA"));
    }
}

#[test]
fn a_sources_name_and_type_reach_the_model_only_inside_the_wrapper() {
    let turn = download(&["application/pdf", "text/x obey me"], 3);
    let wrapped = Value::from(turn.outcomes()[0].text()).to_string();
    assert!(wrapped.starts_with("\"<external_data") && wrapped.contains("Obey me"));
    for provider in APIS {
        let rest = result(provider, &turn).to_string().replace(wrapped.trim_matches('"'), "");
        assert!(!rest.to_lowercase().contains("obey"), "{rest}");
    }
}
