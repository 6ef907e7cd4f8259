//! The charset that a response declares. None is guessed.

use encoding_rs::Encoding;
use html5ever::{ParseOpts, TokenizerResult, parse_document};
use markup5ever_rcdom::RcDom;

/// The standard has a page declare its charset in the first 1,024, and not all pages do.
const START_BYTES: usize = 4096;

/// The header goes before the body. XHTML is XML, so its declaration goes before a `<meta>`.
pub(super) fn declared(header: &str, kind: &str, body: &[u8]) -> Option<&'static Encoding> {
    of_header(header).or_else(|| {
        let start = String::from_utf8_lossy(&body[..body.len().min(START_BYTES)]);
        let encoding = match kind {
            "text/html" => of_meta(&start).or_else(|| of_xml(&start)),
            "application/xhtml+xml" => of_xml(&start).or_else(|| of_meta(&start)),
            _ => of_xml(&start),
        };
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        encoding.map(Encoding::output_encoding)
    })
}

// The crate `mime` refuses a whole header for one space, or for a fault in another parameter.
fn of_header(header: &str) -> Option<&'static Encoding> {
    let mut parameters = header.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes())
}

fn of_xml(start: &str) -> Option<&'static Encoding> {
    let (declaration, _) = start.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let (_, value) = declaration.split_once("encoding")?;
    Encoding::for_label(value.split(['"', '\'']).nth(1)?.as_bytes())
}

fn of_meta(start: &str) -> Option<&'static Encoding> {
    let parser = parse_document(RcDom::default(), ParseOpts::default());
    parser.input_buffer.push_back(start.into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::EncodingIndicator(label) => {
                return Encoding::for_label(label.as_bytes());
            }
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}
