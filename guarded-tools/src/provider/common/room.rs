//! What an API takes of media in one message. It fails the whole request for anything else, and
//! every later request that has the same message in its history.

use std::fmt;

/// The images that every API with images takes, but Gemini's `generateContent`.
pub(crate) const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub(crate) const PDF: &str = "application/pdf";

/// Claude takes only this many images, once one of them has a longer side than [`LARGE_PIXELS`].
const LARGE_IMAGES: usize = 20;
const LARGE_PIXELS: usize = 2000;

/// The limits of one request, or of one turn's results where the history is the host's. The counts
/// go down as media are taken.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// Whether the API decodes what it is sent.
    pub decodes: bool,
    pub image_bytes: usize,
    /// Of an image's longer side.
    pub pixels: usize,
    pub document_bytes: usize,
    pub images: usize,
    pub documents: usize,
    /// Of all media together. Base64 adds a third, and the request has more in it.
    pub bytes: usize,
    /// The images so far, for an API that takes fewer large ones.
    pub crowd: Option<Crowd>,
}

#[derive(Clone, Copy)]
pub(crate) struct Crowd {
    images: usize,
    longest_side: usize,
}

/// Why an API cannot carry a medium.
pub(crate) enum Unfit {
    /// With the type, if it can be named.
    Type(Option<String>),
    Empty,
    Damaged,
    Bytes(usize),
    Pixels(usize),
    NoRoom,
}

impl Room {
    pub const ANY: Self = Self {
        decodes: true,
        image_bytes: usize::MAX,
        pixels: usize::MAX,
        document_bytes: usize::MAX,
        images: usize::MAX,
        documents: usize::MAX,
        bytes: usize::MAX,
        crowd: None,
    };

    /// The client knows which model is behind it, and what that takes.
    pub const MCP: Self = Self { decodes: false, ..Self::ANY };

    /// A request may have 50 MB.
    pub const OPENAI: Self = Self { images: 500, bytes: 36_000_000, ..Self::ANY };

    /// A request may have 20 MB.
    pub const GEMINI: Self = Self { bytes: 14_000_000, ..Self::ANY };

    /// An image may have 5 MB in base64, and a request 32 MB.
    pub const ANTHROPIC: Self = Self {
        image_bytes: 3_750_000,
        pixels: 8000,
        images: 100,
        bytes: 22_000_000,
        crowd: Some(Crowd { images: 0, longest_side: 0 }),
        ..Self::ANY
    };

    pub const BEDROCK: Self = Self {
        image_bytes: 3_750_000,
        pixels: 8000,
        document_bytes: 4_500_000,
        images: 20,
        documents: 5,
        // Claude's limit on a request holds here too.
        bytes: Self::ANTHROPIC.bytes,
        ..Self::ANY
    };

    /// Takes one medium's share, if all of it is there.
    pub fn take(&mut self, mime_type: &str, bytes: &[u8]) -> Result<(), Unfit> {
        if self.decodes && !is_intact(mime_type, bytes) {
            return Err(Unfit::Damaged);
        }
        let (side, mut crowd) = (longer_side(mime_type, bytes).unwrap_or(0), self.crowd);
        let (max_bytes, places) = if mime_type.starts_with("image/") {
            crowd = crowd.map(|crowd| crowd.with(side));
            (self.image_bytes, &mut self.images)
        } else {
            (self.document_bytes, &mut self.documents)
        };
        if bytes.len() > max_bytes {
            return Err(Unfit::Bytes(max_bytes));
        }
        if side > self.pixels {
            return Err(Unfit::Pixels(self.pixels));
        }
        if *places == 0 || bytes.len() > self.bytes || crowd.is_some_and(Crowd::is_refused) {
            return Err(Unfit::NoRoom);
        }
        *places -= 1;
        self.bytes -= bytes.len();
        self.crowd = crowd;
        Ok(())
    }
}

impl Crowd {
    fn with(self, side: usize) -> Self {
        Self { images: self.images + 1, longest_side: self.longest_side.max(side) }
    }

    fn is_refused(self) -> bool {
        self.images > LARGE_IMAGES && self.longest_side > LARGE_PIXELS
    }
}

/// `None` for another type, and if the header gives no size.
fn longer_side(mime_type: &str, bytes: &[u8]) -> Option<usize> {
    let size = IMAGES.contains(&mime_type).then(|| imagesize::blob_size(bytes))?.ok()?;
    (size.width.min(size.height) > 0).then_some(size.width.max(size.height))
}

/// Whether the bytes start and end as their type does. An error page in place of a file does not,
/// nor does half a download.
fn is_intact(mime_type: &str, bytes: &[u8]) -> bool {
    let has = |bytes: &[u8], mark: &[u8]| bytes.windows(mark.len()).rev().any(|it| it == mark);
    let has_size = || longer_side(mime_type, bytes).is_some();
    match mime_type {
        "image/png" => has_size() && has(bytes, b"IEND"),
        "image/jpeg" => has_size() && has(bytes, b"\xff\xd9"),
        // These two bytes also occur among the pixels.
        "image/gif" => has_size() && has(&bytes[bytes.len().saturating_sub(32)..], b"\0;"),
        "image/webp" => {
            let length =
                bytes.get(4..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
            has_size() && length.is_some_and(|length| length as usize <= bytes.len() - 8)
        }
        "image/heic" | "image/heif" | "image/bmp" | "image/tiff" => {
            imagesize::image_type(bytes).is_ok()
        }
        PDF => has(&bytes[..bytes.len().min(1024)], b"%PDF-") && has(bytes, b"%%EOF"),
        _ => true,
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(kind) => {
                let kind = kind.as_deref().unwrap_or("its type");
                write!(f, "this API cannot carry {kind} in a tool's result")
            }
            Self::Empty => f.write_str("it is empty"),
            Self::Damaged => f.write_str("it is not a complete file of its type"),
            Self::Bytes(bytes) => write!(f, "this API cannot carry one of over {bytes} bytes"),
            Self::Pixels(pixels) => {
                write!(f, "this API cannot carry an image over {pixels} pixels wide or high")
            }
            Self::NoRoom => f.write_str("this API cannot carry more media"),
        }
    }
}
