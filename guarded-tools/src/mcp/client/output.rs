//! A server's result, as text and media.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};

use crate::declare::{Failure, Produced, returns};
use crate::{Media, ToolError};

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

    pub(super) fn of(result: CallToolResult) -> Result<Self, ToolError> {
        let structured = result.structured_content.filter(|value| adds_to(value, &result.content));
        let (mut lines, mut media) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                ContentBlock::Text(block) => lines.push(block.text),
                ContentBlock::Image(block) => media.push(decode(&block.mime_type, &block.data)?),
                ContentBlock::Audio(block) => media.push(decode(&block.mime_type, &block.data)?),
                ContentBlock::Resource(block) => match block.resource {
                    ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
                        media.push(decode(&mime_type.unwrap_or_default(), &blob)?.caption(uri));
                    }
                    ResourceContents::TextResourceContents { uri, text, .. } => {
                        lines.extend([format!("{uri}:"), text]);
                    }
                    other => lines.push(json!(other).to_string()),
                },
                other => lines.push(json!(other).to_string()),
            }
        }
        lines.extend(structured.map(|value| value.to_string()));
        let text = lines.join("\n");
        match result.is_error {
            Some(true) if text.is_empty() => {
                Err(ToolError::visible("The server reports an error."))
            }
            Some(true) => Err(ToolError::visible(text)),
            _ => Ok(Self { text, media }),
        }
    }
}

impl returns::Output<Output> {
    #[doc(hidden)]
    pub fn __produced(self) -> Result<Produced, Failure> {
        let Output { text, media } = self.0;
        let is_empty = text.is_empty() && media.is_empty();
        Ok(Produced { text: if is_empty { "ok".to_owned() } else { text }, media })
    }
}

/// Whether `structured` holds a value that `content` lacks. Most servers send the same data in
/// both, in a wrapper of their own, and the model should not pay for it twice.
fn adds_to(structured: &Value, content: &[ContentBlock]) -> bool {
    let texts = content.iter().filter_map(|block| match block {
        ContentBlock::Text(block) => serde_json::from_str(&block.text).ok(),
        _ => None,
    });
    let given: Vec<Value> = texts.chain([json!(content)]).collect();
    let (mut known, mut values) = (HashSet::new(), HashSet::new());
    given.iter().for_each(|value| leaves(value, &mut known));
    leaves(structured, &mut values);
    content.is_empty() || !values.is_subset(&known)
}

fn leaves<'a>(value: &'a Value, found: &mut HashSet<&'a Value>) {
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().for_each(|v| leaves(v, found)),
        Value::Object(map) if !map.is_empty() => map.values().for_each(|v| leaves(v, found)),
        leaf => _ = found.insert(leaf),
    }
}

fn decode(mime_type: &str, base64: &str) -> Result<Media, ToolError> {
    let bytes = STANDARD_PAD_INDIFFERENT.decode(base64).map_err(|error| {
        ToolError::internal(format_args!("the MCP server sent media that are not base64: {error}"))
    })?;
    Ok(Media::new(essence(mime_type).unwrap_or("application/octet-stream"), bytes))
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
