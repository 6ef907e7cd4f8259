//! String literals, the only place where a server's text enters a module.

use guarded_tools::reveal;

pub const WIDTH: usize = 100;

/// `text` as a literal on one line.
pub fn string(text: &str) -> String {
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// `text` as a literal that starts in `column`, and goes on after `indent` where it is too long
/// or has a line break.
pub fn wrapped(text: &str, mut column: usize, indent: usize) -> String {
    let mut literal = String::from('"');
    let mut after_break = false;
    for (index, word) in text.split_inclusive([' ', '\n']).enumerate() {
        let mut escaped: String = word.chars().map(escape).collect();
        let is_long = column + escaped.chars().count() + "\"\",".len() > WIDTH;
        if index > 0 && word != "\n" && (after_break || is_long && word != " ") {
            literal += &format!("\\\n{:indent$}", "");
            column = indent;
            // The compiler skips the spaces that follow a continuation.
            if word == " " {
                escaped = r"\x20".to_owned();
            }
        }
        literal += &escaped;
        column += escaped.chars().count();
        after_break = word.ends_with('\n');
    }
    literal + "\""
}

/// Spells out all that a reviewer could not see, or could take for a space.
fn escape(c: char) -> String {
    let is_hidden = reveal(c.encode_utf8(&mut [0; 4])).to_string().chars().ne([c]);
    match c {
        ' ' | '\'' => c.to_string(),
        _ if is_hidden || c.is_whitespace() => c.escape_default().to_string(),
        _ => c.escape_debug().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::{string, wrapped};

    #[test]
    fn what_cannot_be_seen_is_spelled_out() {
        let text = "\"é\\\0\r\u{a0}\u{202e}\u{3164}\u{e0041}";
        assert_eq!(string(text), r#""\"é\\\u{0}\r\u{a0}\u{202e}\u{3164}\u{e0041}""#);
    }

    #[test]
    fn a_continuation_loses_no_space() {
        assert_eq!(wrapped("a\n\n  b", 0, 1), "\"a\\n\\n\\\n \\x20 b\"");
        assert_eq!(wrapped("aaaa bbbb", 90, 1), "\"aaaa \\\n bbbb\"");
    }
}
