//! Mends what common encoders write and JSON does not allow.

use std::fmt::Write;

/// Python writes these for floats. As strings they keep their meaning.
const CONSTANTS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// A byte that is no UTF-8 and half of a surrogate pair each become U+FFFD.
pub fn repair(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut rest = text.trim_start_matches('\u{feff}');
    let (mut mended, mut in_string) = (String::with_capacity(rest.len()), false);
    while let Some(next) = rest.chars().next() {
        let taken = match next {
            '\\' if in_string => escape(rest, &mut mended),
            '\0'..' ' if in_string => {
                let _ = write!(mended, "\\u{:04x}", u32::from(next));
                1
            }
            'N' | 'I' | '-'
                if !in_string
                    && let Some(name) = CONSTANTS.iter().find(|name| rest.starts_with(**name)) =>
            {
                let _ = write!(mended, "\"{name}\"");
                name.len()
            }
            _ if in_string && next != '"' => {
                let plain = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
                let plain = plain.unwrap_or(rest.len());
                mended.push_str(&rest[..plain]);
                plain
            }
            _ => {
                in_string ^= next == '"';
                mended.push(next);
                next.len_utf8()
            }
        };
        rest = &rest[taken..];
    }
    mended
}

/// Copies the escape at the start of `text`, and gives its length.
fn escape(text: &str, mended: &mut String) -> usize {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let length = match (unit(0), unit(6)) {
        (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
        (Some(0xd800..0xe000), _) => {
            mended.push(char::REPLACEMENT_CHARACTER);
            return 6;
        }
        _ => text.ceil_char_boundary(2),
    };
    mended.push_str(&text[..length]);
    length
}
