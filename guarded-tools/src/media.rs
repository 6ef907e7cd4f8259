//! Results that are not text.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use imagesize::{Compression, ImageType};
use serde::{Serialize, Serializer};

/// An image, a document or other bytes that a tool returns, alone or in a `Vec`.
///
/// ```
/// use guarded_tools::{Media, tool};
///
/// /// Draw the week's sales.
/// #[tool(permissions = "read:sales", irreversible = false, external_data = false)]
/// fn sales_chart() -> Media {
///     let png = b"\x89PNG\r\n\x1a\n";
///     Media::new("image/png", png).name("sales.png").caption("Sales by day")
/// }
/// ```
///
/// It is not `Serialize`, so that it never reaches a model as a list of numbers.
///
/// # What each API accepts
///
/// | Provider | Images | Other types | In one request |
/// |---|---|---|---|
/// | OpenAI Responses | PNG, JPEG, GIF, WebP | PDF | 500 images; 36 MB |
/// | OpenAI Chat | The same, in a `user` message after the results. A source's are marked as external data | None | The same |
/// | Anthropic | The same, up to 3.75 MB and 8,000 pixels a side | PDF | 100 images, or 20 if one has over 2,000 pixels a side; 22 MB |
/// | Gemini | PNG, JPEG, WebP | PDF | 14 MB |
/// | Gemini Interactions | PNG, JPEG, GIF, WebP, HEIC, HEIF, BMP, TIFF | PDF, CSV; WAV, MP3, AIFF, AAC, Ogg, FLAC; MP4, MPEG, WebM, 3GPP | 14 MB |
/// | Bedrock | As Anthropic | PDF, CSV, HTML, Markdown, text, Word and Excel, up to 4.5 MB | 20 images; five documents; 22 MB |
/// | MCP | Any | Any, as an embedded resource | No limit |
///
/// A medium is left out if it is empty, has another type or exceeds a limit. Except for MCP, it is
/// also left out if it lacks the header of its type, or is a PNG, JPEG, GIF, WebP or PDF that is
/// cut short. The result's text then says so. The model gets a medium's name only in that text, and
/// an API that requires a file name gets a made-up one.
///
/// A conversation applies the last column to the whole request, and leaves out the oldest media
/// first. [`Provider::results`](crate::Provider::results) applies it only to one turn. Neither
/// knows whether the model accepts media at all, or whether a PDF is encrypted or has too many
/// pages.
#[derive(Clone, PartialEq, Eq)]
pub struct Media {
    mime_type: String,
    bytes: Arc<Vec<u8>>,
    name: Option<String>,
    caption: Option<String>,
}

impl Media {
    /// `mime_type` is a type such as `image/png`. If it names an image, a PDF or
    /// `application/octet-stream`, and the bytes are an image or a PDF of another type, the type of
    /// the bytes is used.
    pub fn new(mime_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let (label, bytes) = (mime_type.into().trim().to_ascii_lowercase(), bytes.into());
        let mime_type = true_type(&label, &bytes).map_or(label, str::to_owned);
        Self { mime_type, bytes: Arc::new(bytes), name: None, caption: None }
    }

    /// A file name, for the providers that take one.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Text that the model gets with the bytes.
    #[must_use]
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    /// The type, in lower case.
    pub fn mime_type(&self) -> &str {
        &self.mime_type
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What [`name`](Self::name) set. It is not marked as external data, even if a source made it.
    pub fn file_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What [`caption`](Self::caption) set. It is not marked as external data, even if a source
    /// made it: the model gets it through [`Outcome::text`](crate::Outcome::text).
    pub fn caption_text(&self) -> Option<&str> {
        self.caption.as_deref()
    }

    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes())
    }
}

/// Text or [`Media`], for a tool that can return either, such as a fetch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// The model gets it as it would a `String`.
    Text(String),
    /// The model gets it as it would a `Media` alone.
    Media(Media),
}

/// A label often comes from a file's name, and an API fails a request for a wrong one. Other labels
/// stay, since text may begin as an image does.
fn true_type(label: &str, bytes: &[u8]) -> Option<&'static str> {
    let essence = label.split(';').next().unwrap_or_default().trim_end();
    if !essence.starts_with("image/")
        && !matches!(essence, "application/pdf" | "application/octet-stream" | "")
    {
        return None;
    }
    match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => Some("image/png"),
        Ok(ImageType::Jpeg) => Some("image/jpeg"),
        Ok(ImageType::Gif) => Some("image/gif"),
        Ok(ImageType::Webp) => Some("image/webp"),
        Ok(ImageType::Bmp) => Some("image/bmp"),
        Ok(ImageType::Tiff) => Some("image/tiff"),
        Ok(ImageType::Heif(Compression::Av1)) => Some("image/avif"),
        Ok(ImageType::Heif(Compression::Hevc)) => Some("image/heic"),
        Ok(ImageType::Heif(_)) => Some("image/heif"),
        _ => bytes.starts_with(b"%PDF-").then_some("application/pdf"),
    }
}

/// Never applies. It words the error of a `#[derive(Serialize)]` that meets a `Media`.
#[doc(hidden)]
impl Serialize for Media
where
    for<'a> &'a Self: Embeddable,
{
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        unreachable!("no type is `Embeddable`")
    }
}

#[diagnostic::on_unimplemented(
    message = "`Media` cannot be part of a value that is sent as JSON",
    label = "its bytes would reach the model as a list of numbers",
    note = "return the `Media` alone or in a `Vec`; its `caption` carries text"
)]
pub trait Embeddable {}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Media")
            .field("mime_type", &self.mime_type)
            .field("bytes", &self.bytes.len())
            .field("name", &self.name)
            .field("caption", &self.caption)
            .finish()
    }
}
