//! A page of a file's lines, in bounded memory.

use std::fmt::Write;
use std::io::{BufRead, BufReader, Read};

use crate::files::error::{At, Result, count, refuse, shown};

const MAX_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 2000;
const MAX_BYTES: usize = 100_000;

pub(super) fn page(file: impl Read, path: &str, first: usize, limit: usize) -> Result<String> {
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let binary = || refuse(format_args!("`{}` is not a text file", shown(path)));
    if reader.fill_buf().at(path)?.contains(&0) {
        return binary();
    }
    let mut number = 1;
    while number < first && reader.skip_until(b'\n').at(path)? > 0 {
        number += 1;
    }

    let (mut page, mut line) = (String::new(), Vec::new());
    let (mut is_lossy, mut has_more) = (false, false);
    while !reader.fill_buf().at(path)?.is_empty() {
        if number - first >= limit.min(MAX_LINES) || page.len() >= MAX_BYTES {
            has_more = true;
            break;
        }
        // A character has at most four bytes, so this is more than is shown.
        line.clear();
        let most = 4 * (MAX_LINE_CHARS as u64 + 2);
        reader.by_ref().take(most).read_until(b'\n', &mut line).at(path)?;
        if line.contains(&0) {
            return binary();
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n').at(path)?;
        }
        is_lossy |= shows_invalid(&line);
        let text = String::from_utf8_lossy(&line);
        let text = text.lines().next().unwrap_or_default();
        let text = text.strip_prefix('\u{feff}').filter(|_| number == 1).unwrap_or(text);
        let _ = match text.char_indices().nth(MAX_LINE_CHARS) {
            None => writeln!(page, "{number}\t{text}"),
            Some((end, _)) => {
                writeln!(page, "{number}\t{}[The line goes on: search it for more.]", &text[..end])
            }
        };
        number += 1;
    }
    if is_lossy {
        page.push_str("[Bytes that are not UTF-8 are shown as \u{fffd}.]\n");
    }
    if has_more {
        let _ = write!(page, "[There is more: read on with offset {number}.]");
    }
    match (page.is_empty(), number - 1) {
        (false, _) => Ok(page),
        (true, 0) => Ok("[The file is empty.]".to_owned()),
        (true, lines) => refuse(format_args!(
            "`{}` has only {}; give a smaller offset",
            shown(path),
            count(lines, "line")
        )),
    }
}

/// A long line may have been cut within a character, but only past the part that is shown.
fn shows_invalid(line: &[u8]) -> bool {
    line.utf8_chunks().next().is_some_and(|chunk| {
        !chunk.invalid().is_empty() && chunk.valid().chars().count() <= MAX_LINE_CHARS
    })
}
