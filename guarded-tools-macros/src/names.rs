//! Names on the wire, and names in messages.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::LitStr;
use syn::ext::IdentExt;

/// The longest name that every provider takes.
const MAX_LEN: usize = 64;

/// The identifier as a string, which errors can still underline.
pub fn literal(ident: &Ident) -> LitStr {
    LitStr::new(&ident.unraw().to_string(), ident.span())
}

/// An item that we invent beside `origin`. Lints on naming and dead code leave it alone.
pub fn invented(name: &str, origin: &Ident) -> Ident {
    let span = Span::call_site().located_at(origin.span());
    match name.strip_prefix("r#") {
        Some(name) => Ident::new_raw(name, span),
        None => Ident::new(name, span),
    }
}

/// The struct that holds a tool's arguments: `read_contact` has `ReadContactInput`.
pub fn input_of(tool: &Ident) -> Ident {
    let pascal = pascal_case(&tool.unraw().to_string());
    let prefix = if pascal.starts_with(char::is_numeric) { "_" } else { "" };
    invented(&format!("{prefix}{pascal}Input"), tool)
}

/// The constant that holds a method's key, and that is as visible as the method.
pub fn key_of(method: &Ident) -> Ident {
    invented(&format!("__tool_{}", method.unraw()), method)
}

/// Whether every provider takes `name`. `extra` are the characters allowed beside `[A-Za-z0-9_]`.
pub fn is_portable(name: &str, extra: &str) -> bool {
    name.len() <= MAX_LEN
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || extra.contains(c))
}

pub fn pascal_case(snake: &str) -> String {
    let words = snake.split('_').map(str::chars);
    words
        .flat_map(|mut word| word.next().into_iter().flat_map(char::to_uppercase).chain(word))
        .collect()
}

/// Keeps an acronym together: `HTTPServer` gives `http_server`.
pub fn snake_case(pascal: &str) -> String {
    let chars: Vec<char> = pascal.chars().collect();
    let mut snake = String::new();
    for (i, c) in chars.iter().enumerate() {
        let starts_word = i > 0
            && c.is_uppercase()
            && chars[i - 1] != '_'
            && (!chars[i - 1].is_uppercase() || chars.get(i + 1).is_some_and(|c| c.is_lowercase()));
        snake.extend(starts_word.then_some('_'));
        snake.extend(c.to_lowercase());
    }
    snake
}

/// A path or a type without the spaces that tokens print with.
pub fn written(tokens: impl ToTokens) -> String {
    let spaced = tokens.into_token_stream().to_string();
    ["::", "<", ">"].iter().fold(spaced, |text, mark| {
        text.replace(&format!(" {mark}"), mark).replace(&format!("{mark} "), mark)
    })
}

pub fn quoted(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// The candidate that `word` is, or most likely is a slip for.
pub fn nearest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    if let Some(exact) = candidates.iter().find(|candidate| **candidate == word) {
        return Some(exact);
    }
    let word = word.to_lowercase();
    let scored = candidates.iter().map(|candidate| (distance(&word, candidate), *candidate));
    let (distance, candidate) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= word.len().div_ceil(4).clamp(2, 3) && distance < word.len()).then_some(candidate)
}

/// Levenshtein distance.
fn distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for (i, a) in a.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, b) in b.chars().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[row.len() - 1]
}
