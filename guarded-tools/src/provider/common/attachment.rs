//! A result's media, sorted into what an API can carry and sentences about the rest.
//!
//! A medium's name may be anyone's text, so it reaches the model only in the outcome's text, which
//! is wrapped. An API that needs a name gets a made-up one.

use std::fmt::Write;

use serde_json::Value;

use crate::{Media, Outcome};

/// The images that every API with images takes, but Gemini's `generateContent`.
pub(crate) const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub(crate) const PDF: &str = "application/pdf";

/// Claude and Bedrock take an image of 5 MB in base64.
pub(crate) const MAX_IMAGE_BYTES: usize = 3_750_000;

pub(crate) struct Attachment<'a> {
    /// Its place among the result's media, from 1.
    pub number: usize,
    /// Without parameters such as `charset`.
    pub mime_type: &'a str,
    media: &'a Media,
}

/// Why an API cannot carry a medium.
pub(crate) enum Unfit {
    Type,
    Over(usize),
    Empty,
}

impl Attachment<'_> {
    pub fn base64(&self) -> String {
        self.media.base64()
    }

    pub fn base64_up_to(&self, bytes: usize) -> Result<String, Unfit> {
        if self.media.bytes().len() > bytes { Err(Unfit::Over(bytes)) } else { Ok(self.base64()) }
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.base64())
    }

    /// The type, if it is too short and plain to hold a message. It may come from a remote server.
    pub fn plain_type(&self) -> Option<&str> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "/.+-".contains(c);
        let is_plain = self.mime_type.len() <= 32 && self.mime_type.chars().all(plain);
        (is_plain && self.mime_type.contains('/')).then_some(self.mime_type)
    }
}

/// The outcome's text, with a line for each medium that `block` refuses, and the others' blocks.
pub(crate) fn split(
    outcome: &Outcome,
    block: impl Fn(&Attachment) -> Result<Value, Unfit>,
) -> (String, Vec<Value>) {
    let (mut text, mut blocks) = (outcome.text().to_owned(), Vec::new());
    for (number, media) in (1..).zip(outcome.media()) {
        let mime_type = media.mime_type().split(';').next().unwrap_or_default().trim();
        let attachment = Attachment { number, mime_type, media };
        let why =
            match if media.bytes().is_empty() { Err(Unfit::Empty) } else { block(&attachment) } {
                Ok(block) => {
                    blocks.push(block);
                    continue;
                }
                Err(Unfit::Type) => {
                    let kind = attachment.plain_type().unwrap_or("its type");
                    format!("this API cannot carry {kind} in a tool's result")
                }
                Err(Unfit::Over(bytes)) => {
                    format!("this API cannot carry one of over {bytes} bytes")
                }
                Err(Unfit::Empty) => "it is empty".to_owned(),
            };
        _ = write!(text, "\n[Attachment {number} was left out: {why}.]");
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
