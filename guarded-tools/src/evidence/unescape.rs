//! Reads a text as a model does: through the escapes of JSON, YAML, Python, Markdown, HTML and URLs.
//!
//! An output does not say how it is encoded, and formats nest, as with a Python `repr` in JSON. So
//! all escapes are read everywhere, in values too, and a run of backslashes counts as one.

use std::ops::Range;

/// The names of U+00A0 to U+00FF in HTML.
const LATIN_1: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg \
    macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 \
    iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute \
    Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml \
    Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml \
    igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute \
    ucirc uuml yacute thorn yuml";

/// What a backslash starts. A human must see the text as it was written, so an excerpt decodes less
/// than the search does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Backslashes {
    Plain,
    /// An escape, and two stand for one backslash.
    Once,
    /// An escape, however many there are.
    Nested,
}

/// Each character that `text` stands for, with the bytes that spell it.
pub(super) fn unescape(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    decode(text, Backslashes::Nested)
}

pub(super) fn decode(
    text: &str,
    backslashes: Backslashes,
) -> impl Iterator<Item = (char, Range<usize>)> {
    // In a Windows path, this many backslashes are a separator: `C:\new` has no line break.
    let (mut at, mut separator) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let (c, length) = match first {
                '\\' if backslashes == Backslashes::Plain => (Some(first), 1),
                '\\' if backslashes == Backslashes::Once && rest.starts_with(r"\\") => {
                    (Some(first), 2)
                }
                '\\' => {
                    let run = rest.len() - rest.trim_start_matches('\\').len();
                    if ends_with_drive(&text[..at]) && may_be_path(&rest[run..]) {
                        separator = run;
                    }
                    let escaped = backslash(&rest[run..]).filter(|_| run != separator);
                    escaped.map_or((Some('\\'), run), |(c, length)| (c, run + length))
                }
                '&' => entity(rest).map_or((Some('&'), 1), |(c, length)| (Some(c), length)),
                '%' => percent(rest).map_or((Some('%'), 1), |(c, length)| (Some(c), length)),
                _ => (Some(first), first.len_utf8()),
            };
            at += length;
            let Some(c) = c else { continue };
            if matches!(c, '\n' | '"' | '\'' | ',') {
                separator = 0;
            }
            return Some((c, start..at));
        }
    })
}

fn ends_with_drive(before: &str) -> bool {
    let rest = before.strip_suffix(':');
    let rest = rest.and_then(|rest| rest.strip_suffix(|c: char| c.is_ascii_uppercase()));
    rest.is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
}

/// In `Option A:\nmail me`, the backslash starts a line break. A path would have a second one.
fn may_be_path(rest: &str) -> bool {
    let mut name = rest.chars().take(64).take_while(|c| !c.is_whitespace());
    !rest.starts_with('n') || name.any(|c| c == '\\')
}

/// What `rest` stands for after a backslash, and how many of its bytes that takes.
fn backslash(rest: &str) -> Option<(Option<char>, usize)> {
    let code = |digits: usize| Some((char::from_u32(hex(rest.get(1..=digits)?)?)?, digits + 1));
    let (c, length) = match rest.chars().next()? {
        // YAML folds a quoted line, also within a word.
        '\n' => return Some((None, rest.len() - rest[1..].trim_start_matches(' ').len())),
        'n' | 'r' | 'f' => ('\n', 1),
        't' | ' ' => (' ', 1),
        'x' => python_bytes(rest).or_else(|| code(2))?,
        'U' => code(8)?,
        'u' => code(4).or_else(|| surrogate_pair(rest))?,
        c if c.is_ascii_punctuation() => (c, 1),
        _ => return None,
    };
    Some((Some(c), length))
}

/// Python prints `bytes` with an escape for each byte of a letter's UTF-8.
fn python_bytes(rest: &str) -> Option<(char, usize)> {
    let (mut bytes, mut after) = ([0; 4], rest);
    for count in 1..=bytes.len() {
        bytes[count - 1] = hex(after.strip_prefix('x')?.get(..2)?)? as u8;
        if let Ok(text) = str::from_utf8(&bytes[..count]) {
            return Some((text.chars().next()?, rest.len() - after.len() + 3));
        }
        after = after[3..].strip_prefix('\\')?.trim_start_matches('\\');
    }
    None
}

fn surrogate_pair(rest: &str) -> Option<(char, usize)> {
    let second = rest.get(5..)?.strip_prefix('\\')?.trim_start_matches('\\').strip_prefix('u')?;
    let units = [hex(rest.get(1..5)?)? as u16, hex(second.get(..4)?)? as u16];
    Some((char::decode_utf16(units).next()?.ok()?, rest.len() - second.len() + 4))
}

fn entity(rest: &str) -> Option<(char, usize)> {
    let end = rest.bytes().take(12).position(|byte| byte == b';')?;
    let c = match &rest[1..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" | "lsquo" | "rsquo" => '\'',
        "commat" => '@',
        "period" => '.',
        "sol" => '/',
        "colon" => ':',
        "lowbar" => '_',
        "plus" => '+',
        "ndash" => '–',
        "mdash" => '—',
        "hellip" => '…',
        "euro" => '€',
        name => char::from_u32(match name.strip_prefix('#') {
            Some(number) => match number.strip_prefix(['x', 'X']) {
                Some(digits) => hex(digits)?,
                None => number.parse().ok()?,
            },
            None => 0xa0 + LATIN_1.split(' ').position(|known| known == name)? as u32,
        })?,
    };
    Some((c, end + 1))
}

fn percent(rest: &str) -> Option<(char, usize)> {
    let mut bytes = [0; 4];
    for count in 1..=bytes.len() {
        let digits = rest.get(3 * count - 3..3 * count)?.strip_prefix('%')?;
        bytes[count - 1] = hex(digits)? as u8;
        if let Ok(text) = str::from_utf8(&bytes[..count]) {
            return Some((text.chars().next()?, 3 * count));
        }
    }
    None
}

fn hex(digits: &str) -> Option<u32> {
    // The parser would also take a sign.
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_read_and_other_text_stays() {
        for (written, read) in [
            (r"a\u0040b \x40 \U0001f600 \ud83d\ude00 \\\\u00fc", "a@b @ 😀 😀 ü"),
            ("M\\xFC\\\n    ller and\\\n    \\ son", "Müller and son"),
            (r"one\ntwo\\nthree my\_firm https:\/\/a", "one\ntwo\nthree my_firm https://a"),
            ("&#64;&#x40;&commat; &amp; M&uuml;ller &yuml;", "@@@ & Müller ÿ"),
            ("a%40b%20%C3%BC", "a@b ü"),
            (r"C:\new\table", r"C:\new\table"),
            (r"C:\\new\\table\nNext", "C:\\new\\table\nNext"),
            (
                r"80% off, %ff, R&D; &#xd800; \ud83d \q \",
                r"80% off, %ff, R&D; &#xd800; \ud83d \q \",
            ),
        ] {
            assert_eq!(super::unescape(written).map(|(c, _)| c).collect::<String>(), read);
        }
    }
}
