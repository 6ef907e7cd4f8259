//! `pattern = "…"`, which both our checker and a provider's JSON Schema must understand.

use regex_lite::Regex;
use syn::LitStr;

use crate::errors::Errors;

/// The pattern as one that matches whole values only.
pub fn anchored(literal: &LitStr, errors: &mut Errors) -> Option<String> {
    let pattern = literal.value();
    let anchored = format!("^(?:{pattern})$");
    // Alone first, since `a)|(b` only compiles inside our group, and would escape the anchors.
    let problem = match Regex::new(&pattern).and_then(|_| Regex::new(&anchored)) {
        Err(error) => format!("this `pattern` does not compile: {error}"),
        Ok(_) => match unportable(&pattern) {
            Some(syntax) => format!("JSON Schema patterns have no {syntax}"),
            None => return Some(anchored),
        },
    };
    errors.at(literal, problem);
    None
}

/// Syntax that Rust's regexes have and ECMAScript's do not, and what to write instead.
fn unportable(pattern: &str) -> Option<&'static str> {
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            '\\' => match chars.next()? {
                'A' | 'z' => {
                    return Some("`\\A` or `\\z`; a pattern always matches the whole value");
                }
                '<' | '>' => return Some("`\\<` or `\\>`; write `<`, `>` or `\\b`"),
                'a' | 'U' => return Some("`\\a` or `\\U`; write the character itself"),
                'x' | 'u' | 'b' if rest[1..].starts_with('{') => {
                    return Some("escapes with braces; write the character itself");
                }
                _ => {}
            },
            '[' if in_class && rest.starts_with(':') => {
                return Some("classes such as `[:alpha:]`; write ranges such as `[A-Za-z]`");
            }
            '[' => {
                in_class = true;
                // A `]` that comes first stands for itself.
                let first = rest.strip_prefix('^').unwrap_or(rest);
                chars = first.strip_prefix(']').unwrap_or(first).chars();
            }
            ']' => in_class = false,
            '(' if !in_class && rest.starts_with('?') && !rest.starts_with("?:") => {
                return Some("flags or named groups; write `(?:…)`, and `[Aa]` for either case");
            }
            _ => {}
        }
    }
    None
}

/// `what` is "default" or "value".
pub fn check_text(anchored: &str, text: &LitStr, what: &str, errors: &mut Errors) {
    if Regex::new(anchored).is_ok_and(|pattern| !pattern.is_match(&text.value())) {
        errors
            .at(text, format_args!("this {what} does not match the `pattern`; change one of them"));
    }
}
