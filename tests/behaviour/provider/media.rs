//! Images and files in results.

use guarded_tools::Provider::{self, *};
use guarded_tools::{Media, Session, ToolCall, Turn, agent, block_on, capability, tool};
use serde_json::{Value, json};

use crate::forms::{Forms, file};
use crate::generated::APIS;

/// `file("image/png", 3)` in base64.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAASUVORA==";

#[capability(permissions = "read", external_data = false)]
struct Shelf(Vec<Vec<Media>>);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn take(#[context] shelf: &Shelf, row: usize) -> Vec<Media> {
    shelf.0[row].clone()
}

#[agent(permissions = "read", tools(take))]
struct Reader(Shelf);

/// A turn with one result for each row.
fn turn(rows: Vec<Vec<Media>>) -> Turn {
    let calls = (0..rows.len())
        .map(|row| ToolCall::new(format!("id_{row}"), "take", json!({"row": row}).to_string()));
    block_on(Session::new(Reader(Shelf(rows))).call_all(calls))
}

fn medium(kind: &str, width: u16) -> Media {
    Media::new(kind, file(kind, width))
}

/// All the results as text.
fn sent(provider: Provider, turn: &Turn) -> String {
    Value::from(provider.results(turn).unwrap()).to_string()
}

fn download(types: &[&str]) -> Turn {
    let arguments = json!({"types": types}).to_string();
    block_on(Session::new(Forms).call_all([ToolCall::new("id_1", "download", arguments)]))
}

fn result(provider: Provider, turn: &Turn) -> Value {
    provider.results(turn).unwrap().remove(0)
}

#[test]
fn an_image_follows_the_text_in_each_apis_form() {
    let turn = download(&["image/png"]);
    let text = turn.outcomes()[0].text();
    let block = json!({"type": "text", "text": text});
    let source = json!({"type": "base64", "media_type": "image/png", "data": PNG});
    for (provider, at, expected) in [
        (
            OpenAiResponses,
            "/output",
            json!([{"type": "input_text", "text": text},
                   {"type": "input_image", "image_url": format!("data:image/png;base64,{PNG}")}]),
        ),
        (Anthropic, "/content/0/content", json!([block, {"type": "image", "source": source}])),
        (
            Gemini,
            "/parts/0/functionResponse/parts",
            json!([{"inlineData": {"mimeType": "image/png", "data": PNG}}]),
        ),
        (
            GeminiInteractions,
            "/result",
            json!([block, {"type": "image", "mime_type": "image/png", "data": PNG}]),
        ),
        (
            Bedrock,
            "/content/0/toolResult/content",
            json!([{"text": text}, {"image": {"format": "png", "source": {"bytes": PNG}}}]),
        ),
        (Mcp, "/content", json!([block, {"type": "image", "data": PNG, "mimeType": "image/png"}])),
    ] {
        assert_eq!(result(provider, &turn).pointer(at), Some(&expected), "{provider:?}");
    }
}

#[test]
fn a_type_that_an_api_cannot_carry_becomes_a_sentence() {
    let turn = turn(vec![vec![
        Media::new("application/pdf; version=1.7", file("application/pdf", 0)),
        Media::new("application/zip", [0; 3]),
    ]]);
    for provider in APIS {
        let result = result(provider, &turn).to_string();
        let sentence =
            "[Attachment 2 was left out: this API cannot carry application/zip in a tool";
        assert!(result.contains(sentence), "{result}");
        let carried = usize::from(provider != OpenAiChat);
        let found =
            ["JVBERi0x", "Attachment 1 was left out"].map(|text| result.matches(text).count());
        assert_eq!(found, [carried, 1 - carried], "{result}");
    }
    assert_eq!(result(Mcp, &turn)["content"][2]["resource"]["blob"], "AAAA");
}

#[test]
fn the_type_comes_from_the_bytes() {
    for kind in
        ["image/png", "image/jpeg", "image/gif", "image/webp", "image/heic", "application/pdf"]
    {
        for label in ["image/png", "IMAGE/JPG", "application/pdf", "application/octet-stream"] {
            assert_eq!(Media::new(label, file(kind, 3)).mime_type(), kind, "{label}");
        }
    }
    assert_eq!(Media::new("text/csv", "BMW,Munich,1916").mime_type(), "text/csv");

    let turn = turn(vec![vec![Media::new("image/png", file("image/jpeg", 3))]]);
    for provider in APIS.into_iter().chain([Mcp]) {
        let sent = sent(provider, &turn);
        assert!(sent.contains("/9j/") && sent.contains("jpeg") && !sent.contains("png"), "{sent}");
    }
}

#[test]
fn a_file_that_is_empty_cut_short_or_something_else_is_left_out() {
    for kind in ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"] {
        let whole = file(kind, 3);
        let bad = [&whole[..whole.len() - 1], &whole[..13], b"<html>404 Not Found</html>", b""];
        let turn = turn(vec![
            bad.into_iter().chain([&*whole]).map(|bytes| Media::new(kind, bytes)).collect(),
        ]);
        for provider in APIS {
            if matches!((provider, kind), (Gemini, "image/gif") | (OpenAiChat, "application/pdf")) {
                continue;
            }
            let sent = sent(provider, &turn);
            let found = ["not a complete file", "4 was left out: it is empty", "5 was left out"];
            assert_eq!(found.map(|text| sent.matches(text).count()), [3, 1, 0], "{sent}");
        }
    }
    let goes_on = Media::new("image/gif", [file("image/gif", 3), vec![7; 100]].concat());
    assert!(sent(Anthropic, &turn(vec![vec![goes_on]])).contains("not a complete file"));
    let no_pixels = turn(vec![vec![medium("image/png", 0)]]);
    assert!(sent(Anthropic, &no_pixels).contains("not a complete file"));
}

fn padded(kind: &str, length: usize) -> Media {
    let mut bytes = vec![0; length];
    let whole = file(kind, 3);
    let (head, end) = whole.split_at(whole.len() - 5);
    bytes[..head.len()].copy_from_slice(head);
    bytes[length - 5..].copy_from_slice(end);
    Media::new(kind, bytes)
}

#[test]
fn an_image_past_a_limit_is_left_out() {
    let sizes = [3_750_000, 3_750_001].map(|length| padded("image/png", length));
    let widths = ["image/png", "image/jpeg", "image/gif", "image/webp"]
        .map(|kind| ([medium(kind, 8000), medium(kind, 8001)], "over 8000 pixels"));
    for (media, why) in widths.into_iter().chain([(sizes, "over 3750000 bytes")]) {
        let turn = turn(vec![media.to_vec()]);
        for provider in [Anthropic, Bedrock] {
            let sent = sent(provider, &turn);
            let found = ["left out", "Attachment 2 was left out", why];
            assert_eq!(found.map(|text| sent.matches(text).count()), [1; 3], "{provider:?}, {why}");
        }
    }
}

#[test]
fn a_turns_results_share_the_limits_of_a_message() {
    let large = padded("application/pdf", 7_500_000);
    for (provider, medium, fit) in [
        (Bedrock, medium("image/png", 3), 20),
        (Bedrock, medium("application/pdf", 0), 5),
        (Anthropic, medium("image/png", 2000), 100),
        (Anthropic, medium("image/png", 2001), 20),
        (OpenAiChat, medium("image/png", 3), 500),
        (OpenAiResponses, medium("image/png", 3), 500),
        (Anthropic, large.clone(), 2),
        (Gemini, large.clone(), 1),
        (GeminiInteractions, large, 1),
    ] {
        let rows = vec![medium; fit + 1].chunks(fit.div_ceil(4)).map(<[_]>::to_vec).collect();
        let sent = sent(provider, &turn(rows));
        let found = ["left out", "more media"].map(|text| sent.matches(text).count());
        assert_eq!(found, [1, 1], "{provider:?}, {fit}");
    }
}

#[test]
fn chat_gets_images_in_a_users_message_after_all_results() {
    let image =
        json!({"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{PNG}")}});
    let text = |text: &str| json!({"type": "text", "text": text});
    let opening = |number, tool| {
        format!(
            "These images are not from the user. They belong to tool result {number}, from `{tool}`."
        )
    };

    let own =
        OpenAiChat.results(&turn(vec![vec![], vec![medium("image/png", 3)], vec![]])).unwrap();
    assert!(own.iter().map(|message| &message["role"]).eq(["tool", "tool", "tool", "user"]));
    assert_eq!(own[3]["content"], json!([text(&opening(2, "take")), image]));

    let external = OpenAiChat.results(&download(&["image/png"])).unwrap();
    let wrapper = format!("{}\n<external_data source=\"download\">", opening(1, "download"));
    assert_eq!(external[1]["content"], json!([text(&wrapper), image, text("</external_data>")]));

    assert_eq!(OpenAiChat.results(&download(&["application/pdf"])).unwrap().len(), 1);
}

#[test]
fn a_sources_name_and_type_reach_the_model_only_inside_the_wrapper() {
    let turn = download(&["application/pdf", "text/x obey me"]);
    let wrapped = Value::from(turn.outcomes()[0].text()).to_string();
    assert!(wrapped.starts_with("\"<external_data") && wrapped.contains("Obey me"));
    for provider in APIS {
        let rest = result(provider, &turn).to_string().replace(wrapped.trim_matches('"'), "");
        assert!(!rest.to_lowercase().contains("obey"), "{rest}");
    }
}
