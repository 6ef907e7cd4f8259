//! A server's result, as text and media.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde_json::Value;

use super::structured;
use crate::declare::{Failure, Produced, returns};
use crate::{Media, ToolError};

/// A longer block of an unknown type is likely to hold base64, which would crowd out the text.
const MAX_ODD_BYTES: usize = 4096;

/// What a server's tool returned. A tool returns it as it is, and the model gets both parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    text: String,
    media: Vec<Media>,
}

impl Output {
    /// The text blocks, one after another, and the structured result as JSON if it adds to them.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The images, sounds and binary resources.
    pub fn media(&self) -> &[Media] {
        &self.media
    }

    pub(super) fn of(mut result: Value) -> Result<Self, ToolError> {
        let Some(fields) = result.as_object_mut() else {
            return Err(ToolError::internal("the MCP server's result is not an object"));
        };
        let kind = fields.remove("resultType").filter(|kind| !kind.is_null());
        let has_only_a_task = fields.contains_key("task") && !fields.contains_key("content");
        if has_only_a_task || kind.is_some_and(|kind| kind != "complete") {
            return Err(ToolError::internal(
                "the MCP server asked for more input or began a task, and the client offers neither",
            ));
        }
        let mut take = |key| fields.remove(key).filter(|value| !value.is_null());
        let (is_error, _) = (take("isError").is_some_and(|flag| flag != false), take("_meta"));
        let (content, structured) = (take("content"), take("structuredContent"));
        // Keys that the protocol does not know are all that some servers send.
        let has_only_others = content.is_none() && !fields.is_empty();
        let structured = structured.or(has_only_others.then_some(result));
        let content = match content {
            Some(Value::Array(blocks)) => blocks,
            other => Vec::from_iter(other),
        };

        let Self { text, media } = Self::join(&content, structured);
        match is_error {
            true if text.is_empty() => Err(ToolError::visible("The server reports an error.")),
            true => Err(ToolError::visible(text)),
            false => Ok(Self { text, media }),
        }
    }

    fn join(content: &[Value], structured: Option<Value>) -> Self {
        let (mut lines, mut media) = (Vec::new(), Vec::new());
        for block in content {
            match part(block) {
                Part::Text(text) => lines.push(text),
                Part::Media(medium) => media.push(medium),
            }
        }
        let structured = structured.filter(|value| !structured::repeats(value, content));
        lines.extend(structured.map(|value| value.to_string()));
        Self { text: lines.join("\n"), media }
    }
}

impl returns::Output<Output> {
    #[doc(hidden)]
    pub fn __produced(self) -> Result<Produced, Failure> {
        let Output { text, media } = self.0;
        let is_empty = text.is_empty() && media.is_empty();
        let text = if is_empty { "ok".to_owned() } else { text };
        Ok(Produced { text, media: media.into(), errors: None })
    }
}

enum Part {
    Text(String),
    Media(Media),
}

/// An odd block costs only itself: it is given as JSON, or named if it is long or not to be decoded.
fn part(block: &Value) -> Part {
    let resource = &block["resource"];
    let uri = resource["uri"].as_str();
    match (block["type"].as_str(), block["text"].as_str().or(block.as_str())) {
        (Some("text") | None, Some(text)) => Part::Text(text.to_owned()),
        (Some("image" | "audio"), _) if let Some(data) = block["data"].as_str() => {
            decode(&block["mimeType"], data, None)
        }
        (Some("resource"), _) if let Some(text) = resource["text"].as_str() => {
            Part::Text(uri.map_or_else(|| text.to_owned(), |uri| format!("{uri}:\n{text}")))
        }
        (Some("resource"), _) if let Some(blob) = resource["blob"].as_str() => {
            decode(&resource["mimeType"], blob, uri)
        }
        (kind, _) => Part::Text(match block.to_string() {
            json if json.len() <= MAX_ODD_BYTES || kind == Some("resource_link") => json,
            json => {
                let kind: String = kind.unwrap_or_default().chars().take(64).collect();
                format!("[Left out: a block of the unknown type {kind:?}, {} bytes]", json.len())
            }
        }),
    }
}

/// Takes base64 as encoders write it: in lines, in the alphabet for URLs, or as a `data:` URL.
fn decode(mime_type: &Value, data: &str, caption: Option<&str>) -> Part {
    let mime_type = mime_type.as_str().and_then(essence).unwrap_or("application/octet-stream");
    let data = data.split_once(";base64,").map_or(data, |(_, data)| data);
    let symbols = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    });
    match (STANDARD_PAD_INDIFFERENT.decode(symbols.collect::<Vec<_>>()), caption) {
        (Ok(bytes), Some(caption)) => Part::Media(Media::new(mime_type, bytes).caption(caption)),
        (Ok(bytes), None) => Part::Media(Media::new(mime_type, bytes)),
        (Err(_), _) => Part::Text(format!("[Left out: {mime_type} data that are not base64]")),
    }
}

/// `type/subtype` alone, so that a type cannot carry a sentence to the model.
fn essence(mime_type: &str) -> Option<&str> {
    let essence = mime_type.split(';').next()?.trim();
    let is_name = |name: &str| {
        (1..=127).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c))
    };
    let (kind, subtype) = essence.split_once('/')?;
    (is_name(kind) && is_name(subtype)).then_some(essence)
}
