use std::fmt;

use encoding_rs::UTF_8;
use guarded_tools::{Content, Media};
use reqwest::StatusCode;
use url::Url;

use super::{charset, html};
use crate::error::{Result, refuse};

/// In the description of `fetch` too.
const PAGE_CHARS: usize = 50_000;
const ERROR_CHARS: usize = 2000;

/// What a server answered, with any status.
#[derive(Clone)]
pub struct Response {
    pub(super) url: Url,
    pub(super) status: StatusCode,
    pub(super) content_type: Option<String>,
    pub(super) bytes: Vec<u8>,
}

impl Response {
    /// Where it came from, after any redirects.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// The HTTP status, such as 200.
    pub fn status(&self) -> u16 {
        self.status.as_u16()
    }

    /// The `Content-Type` header, as the server wrote it.
    pub fn content_type(&self) -> Option<&str> {
        self.content_type.as_deref()
    }

    /// The body, unpacked.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What the model gets of it, from character `offset`.
    pub(super) fn page(self, asked: &Url, offset: usize) -> Result<Content> {
        let (url, status) = (self.url.clone(), self.status);
        let content = self.content();
        if !status.is_success() {
            let text = if let Ok(Content::Text(text)) = &content { text.trim() } else { "" };
            let said = format!("{url} answered {status}\n{}", split(text, ERROR_CHARS).0);
            return refuse(said.trim_end());
        }
        let Ok(Content::Text(text)) = &content else { return content };
        let (page, more) = split(split(text, offset).1, PAGE_CHARS);
        let total = text.chars().count();
        let mut page = match (page, total) {
            (_, 0) => "[The page has no text.]".to_owned(),
            ("", _) => {
                return refuse(format_args!(
                    "the page has only {total} characters; give a smaller offset"
                ));
            }
            _ => page.to_owned(),
        };
        if url != *asked {
            page.insert_str(0, &format!("[Redirected to {url}]\n"));
        }
        if !more.is_empty() {
            let next = offset + PAGE_CHARS;
            page += &format!("\n[The page has {total} characters: read on with offset {next}.]");
        }
        Ok(Content::Text(page))
    }

    fn content(self) -> Result<Content> {
        let header = self.content_type.unwrap_or_default();
        let essence = header.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        // This takes the bytes' word for what is an image or a PDF.
        let label =
            if is_download(&essence, &self.bytes) { "application/octet-stream" } else { &essence };
        let media = Media::new(label, self.bytes);
        let (kind, bytes) = (media.mime_type(), media.bytes());
        if kind == "application/pdf" || kind.starts_with("image/") && kind != "image/svg+xml" {
            return Ok(Content::Media(media));
        }
        let encoding = charset::declared(&header, kind, bytes);
        // A byte-order mark overrules it.
        let (text, ..) = encoding.unwrap_or(UTF_8).decode(bytes);
        if matches!(kind, "text/html" | "application/xhtml+xml") {
            return html::markdown(&text, &self.url).map(Content::Text);
        }
        if text.contains('\0') {
            return refuse(format_args!("{} is neither text, an image nor a PDF", self.url));
        }
        Ok(Content::Text(text.into_owned()))
    }
}

/// Whether only the bytes can say what this is, since servers make up labels for a download.
fn is_download(label: &str, bytes: &[u8]) -> bool {
    let is_known = label.starts_with("text/")
        || label.starts_with("image/")
        || matches!(label, "application/pdf" | "application/xhtml+xml");
    // Text can begin as an image does, but has no NUL.
    !is_known && (bytes.contains(&0) || bytes.starts_with(b"%PDF-"))
}

fn split(text: &str, chars: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at))
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("url", &self.url())
            .field("status", &self.status)
            .field("content_type", &self.content_type)
            .field("bytes", &self.bytes.len())
            .finish()
    }
}
