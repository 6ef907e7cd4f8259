//! What goes into a request: definitions and results.

use serde_json::{Value, json};

use super::reply::FORM;
use crate::ToolInfo;
use crate::provider::common::attachment::{self, Attachment};
use crate::provider::common::offer::{GEMINI, Offer};
use crate::provider::common::result::ToolResult;
use crate::provider::common::room::{IMAGES, PDF, Room};
use crate::provider::common::wire;

const MORE_IMAGES: [&str; 4] = ["image/heic", "image/heif", "image/bmp", "image/tiff"];

const AUDIO: [&str; 7] =
    ["audio/wav", "audio/mp3", "audio/mpeg", "audio/aiff", "audio/aac", "audio/ogg", "audio/flac"];

const VIDEO: [&str; 4] = ["video/mp4", "video/mpeg", "video/webm", "video/3gpp"];

pub(super) fn definitions(tools: &[ToolInfo], _strict: bool) -> Value {
    let define = |tool| {
        let Offer { name, description, schema, .. } = Offer::new(tool, &GEMINI);
        json!({ "type": "function", "name": name, "description": description, "parameters": schema })
    };
    tools.iter().map(define).collect()
}

pub(super) fn results(outcomes: &[ToolResult], room: &mut Room) -> Vec<Value> {
    outcomes.iter().map(|outcome| result(outcome, room)).collect()
}

fn result(outcome: &ToolResult, room: &mut Room) -> Value {
    let (text, blocks) = attachment::split(outcome, room, block);
    json!({
        "type": "function_result",
        "call_id": outcome.call_id,
        "name": FORM.name(outcome.tool),
        "result": attachment::text_or_blocks(wire::never_blank(text), blocks),
        "is_error": outcome.is_error,
    })
}

fn block(attachment: &Attachment) -> Option<Value> {
    let kind = match attachment.mime_type {
        image if IMAGES.contains(&image) || MORE_IMAGES.contains(&image) => "image",
        audio if AUDIO.contains(&audio) => "audio",
        video if VIDEO.contains(&video) => "video",
        PDF | "text/csv" => "document",
        _ => return None,
    };
    Some(json!({ "type": kind, "mime_type": attachment.mime_type, "data": attachment.base64() }))
}
