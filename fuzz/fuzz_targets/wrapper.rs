//! The wrapper around external data: any text, by each way in, under a small output limit.
//!
//! An input is one byte for the limit, a source's name, a line break and the text.

#![no_main]

use guarded_tools::{Session, Status, ToolError, agent, block_on, capability, tool};
use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

#[capability(permissions = "read", external_data = true)]
struct Page(String);

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn plain(#[context] page: &Page) -> String {
    page.0.clone()
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn listed(#[context] page: &Page) -> Vec<String> {
    vec![page.0.clone()]
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn failing(#[context] page: &Page) -> Result<(), ToolError> {
    Err(ToolError::visible(&page.0))
}

#[agent(permissions = "read", external_data = true, tools(plain, listed, failing))]
struct Reader(Page);

fuzz_target!(|data: &[u8]| {
    let Some((&limit, rest)) = data.split_first() else { return };
    let rest = String::from_utf8_lossy(rest);
    let (source, text) = rest.split_once('\n').unwrap_or(("host", &rest));
    block_on(check(limit.into(), source, text));
});

async fn check(limit: usize, source: &str, text: &str) {
    let session = Session::builder(Reader(Page(text.to_owned()))).max_output_bytes(limit).build();

    let wrapped = session.external(source, text).await.unwrap();
    assert_kept(content(&wrapped), text, usize::MAX);

    assert_kept(content(session.call("plain", "{}").await.text()), text, limit);

    let json = Value::from([text]).to_string();
    let outcome = session.call("listed", "{}").await;
    let inside = content(outcome.text());
    assert_kept(inside, &json, limit);
    if json.len() <= limit {
        let [decoded]: [String; 1] = serde_json::from_str(inside).expect("still JSON");
        assert_no_tag(&decoded);
    }

    let outcome = session.call("failing", "{}").await;
    assert_eq!(outcome.status(), Status::Failed);
    let failure: Value = serde_json::from_str(outcome.text()).unwrap();
    assert_kept(content(failure["message"].as_str().unwrap()), text, limit);
}

/// What is inside the wrapper, which opens once and closes once.
fn content(wrapped: &str) -> &str {
    let rest = wrapped.strip_prefix("<external_data source=\"").expect("it opens");
    let (source, rest) = rest.split_once('"').unwrap();
    assert!(!source.contains(|c: char| c == '>' || c.is_control()), "{wrapped:?}");
    assert_no_tag(source);
    let inside = rest.strip_prefix('>').expect("the source's name ends the attribute");
    let inside = inside.strip_suffix("</external_data>").expect("it closes");
    assert_no_tag(inside);
    inside
}

/// Reads as a lenient model might: Unicode's compatibility forms, any case, and accents and gaps
/// ignored.
fn assert_no_tag(text: &str) {
    let seen = text.nfkd().flat_map(char::to_lowercase);
    let seen: String = seen.filter(|&c| c == '<' || !is_gap(c)).collect();
    assert!(!seen.contains("<externaldata"), "a tag in {text:?}");
}

fn is_gap(c: char) -> bool {
    let invisible =
        matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let accent = matches!(c, '\u{300}'..='\u{36f}');
    invisible || accent || c.is_whitespace() || c.is_control() || "/_-".contains(c)
}

/// Nothing is lost: `inside` is `text` up to the limit, with at most some brackets escaped.
fn assert_kept(inside: &str, text: &str, limit: usize) {
    let kept = &text[..text.floor_char_boundary(limit)];
    let mut rest = inside;
    for c in kept.chars() {
        let escaped = || rest.strip_prefix("&lt;").filter(|_| c == '<' || !c.is_ascii());
        rest = rest.strip_prefix(c).or_else(escaped).expect("the text has changed");
    }
    assert_eq!(rest.is_empty(), kept == text, "only a cut has a mark: {inside:?}");
    assert!(rest.len() < 64, "more than a mark follows the limit: {inside:?}");
}
