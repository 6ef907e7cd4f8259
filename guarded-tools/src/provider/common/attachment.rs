//! A result's media, sorted into what an API can carry and sentences about the rest.
//!
//! A medium's name may be anyone's text, so it reaches the model only in the outcome's text, which
//! is wrapped. An API that needs a name gets a made-up one.

use std::fmt::Write;

use serde_json::Value;

use super::result::ToolResult;
use super::room::{Room, Unfit};
use crate::Media;

pub(crate) struct Attachment<'a> {
    /// Its place among the result's media, from 1.
    pub number: usize,
    /// Without parameters such as `charset`.
    pub mime_type: &'a str,
    media: &'a Media,
}

impl Attachment<'_> {
    pub fn base64(&self) -> String {
        self.media.base64()
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.base64())
    }

    /// The type, if it is too short and plain to hold a message. It may come from a remote server.
    fn plain_type(&self) -> Option<String> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "/.+-".contains(c);
        let is_plain = self.mime_type.len() <= 32 && self.mime_type.chars().all(plain);
        (is_plain && self.mime_type.contains('/')).then(|| self.mime_type.to_owned())
    }
}

/// The outcome's text, with a line for each medium that is left out, and the others' blocks.
///
/// `block` gives `None` for a type that the API does not carry.
pub(crate) fn split(
    outcome: &ToolResult,
    room: &mut Room,
    block: impl Fn(&Attachment) -> Option<Value>,
) -> (String, Vec<Value>) {
    let (mut text, mut blocks) = (outcome.text.to_owned(), Vec::new());
    for (number, media) in (1..).zip(outcome.media) {
        let mime_type = media.mime_type().split(';').next().unwrap_or_default().trim();
        let attachment = Attachment { number, mime_type, media };
        let carried = match block(&attachment) {
            _ if media.bytes().is_empty() => Err(Unfit::Empty),
            Some(block) => room.take(mime_type, media.bytes()).map(|()| block),
            None => Err(Unfit::Type(attachment.plain_type())),
        };
        match carried {
            Ok(block) => blocks.push(block),
            Err(why) => _ = write!(text, "\n[Attachment {number} was left out: {why}.]"),
        }
    }
    (text, blocks)
}

/// Plain text, or with media a list that starts with a block of `type: "text"`.
pub(crate) fn text_or_blocks(text: String, mut blocks: Vec<Value>) -> Value {
    if blocks.is_empty() {
        return text.into();
    }
    blocks.insert(0, Value::from_iter([("type", "text".to_owned()), ("text", text)]));
    blocks.into()
}
