//! What a symbol's name says about its function.
//!
//! Rust's v0 symbols spell out every type, so that `Repo<Sql>::get` differs from `Repo<Mock>::get`
//! and a closure names the function that makes it.

/// A demangled name, without hashes, and with `f<T>` for `f::<T>`, which is how a type spells it.
#[derive(Debug)]
pub struct Name {
    pub full: String,
    /// Without any type arguments or trait: `std::fs::File::write`.
    pub path: String,
    /// The crate that has the function's source. C code and a trait's provided methods have none.
    pub krate: Option<String>,
}

/// The parts of `<owner as of_trait>::rest`.
#[derive(Debug, PartialEq)]
pub struct Method<'a> {
    pub owner: &'a str,
    pub of_trait: Option<&'a str>,
    pub rest: &'a str,
}

impl Name {
    pub fn of(symbol: &str) -> Self {
        let demangled = format!("{:#}", rustc_demangle::demangle(symbol));
        let full = demangled.replace("::<", "<");
        Self { path: path(&full), full, krate: defining_crate(symbol).map(str::to_owned) }
    }

    /// Whether this is the item that `pattern` names, or lies inside it. A last `*` is any text.
    pub fn is_under(&self, pattern: &str) -> bool {
        match pattern.strip_suffix('*') {
            Some(start) => self.path.starts_with(start),
            None => (self.path.strip_prefix(pattern))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("::")),
        }
    }

    /// The type that this function drops, if it is the compiler's drop glue.
    pub fn dropped(&self) -> Option<&str> {
        self.full.strip_prefix("core::ptr::drop_in_place<")?.strip_suffix('>')
    }
}

impl<'a> Method<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        let (inside, rest) = name.strip_prefix('<').and_then(|name| split(name, ">"))?;
        let (owner, of_trait) = split(inside, " as ").map_or((inside, None), |(a, b)| (a, Some(b)));
        Some(Self { owner, of_trait, rest: rest.trim_start_matches("::") })
    }

    /// Whether the compiler wrote this, to call the closure or function that is its owner.
    pub fn is_call(&self) -> bool {
        self.of_trait.is_some_and(|name| name.starts_with("core::ops::function::"))
    }

    pub fn name(&self) -> &'a str {
        self.rest.split(['<', ':']).next().unwrap_or_default()
    }
}

/// Rules out most symbols without demangling them.
pub fn may_be_closure(symbol: &str) -> bool {
    symbol.strip_prefix("_R").is_none_or(|path| path.starts_with("NC"))
}

/// The function that makes the closure or the future called `name`.
pub fn maker_of(name: &str) -> Option<&str> {
    let (maker, last) = name.rsplit_once("::{closure#")?;
    last.strip_suffix('}')?.parse::<u32>().ok().map(|_| maker)
}

/// `name` without type arguments. A method stands under its type, or else under its trait.
pub fn path(name: &str) -> String {
    let Some(method) = Method::of(name) else { return without_arguments(name) };
    if method.is_call() {
        return path(referent(method.owner));
    }
    let owner = referent(method.owner).trim_start_matches("dyn ");
    let is_named =
        owner.starts_with(|c: char| c.is_alphabetic() || c == '<') && owner.contains("::");
    let parent = if is_named { owner } else { method.of_trait.unwrap_or(owner) };
    format!("{}::{}", path(parent), without_arguments(method.rest))
}

/// `T` for `&T` and `&mut T`.
pub fn referent(ty: &str) -> &str {
    ty.trim_start_matches('&').trim_start_matches("mut ")
}

/// The type arguments that `name` ends with.
pub fn arguments(name: &str) -> Vec<&str> {
    let Some(mut list) = name.split_once('<').and_then(|(_, list)| list.strip_suffix('>')) else {
        return Vec::new();
    };
    let mut arguments = Vec::new();
    while let Some((first, rest)) = split(list, ", ") {
        arguments.push(first);
        list = rest;
    }
    arguments.push(list);
    arguments
}

/// Every type that `text` has between brackets, at any depth.
pub fn mentioned(text: &str) -> Vec<&str> {
    let (mut types, mut starts) = (Vec::new(), Vec::new());
    for (at, step) in depth_steps(text) {
        let is_separator = matches!(text.as_bytes()[at], b',' | b';');
        if (step < 0 || is_separator)
            && let Some(start) = starts.pop()
        {
            types.push(referent(text[start..at].trim_start()));
        }
        if step > 0 || is_separator {
            starts.push(at + 1);
        }
    }
    types
}

fn without_arguments(name: &str) -> String {
    let (mut text, mut rest) = (String::new(), name);
    while let Some((before, inside)) = rest.split_once('<') {
        text.push_str(before);
        rest = split(inside, ">").map_or("", |(_, after)| after);
    }
    text + rest
}

/// Splits at the first `separator` that is outside all brackets.
fn split<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    for (at, step) in depth_steps(text) {
        if depth == 0 && text.as_bytes()[at..].starts_with(separator.as_bytes()) {
            return Some((&text[..at], &text[at + separator.len()..]));
        }
        depth += step;
    }
    None
}

/// Each byte that can open, close or separate, with what it does to the depth of brackets.
fn depth_steps(text: &str) -> impl Iterator<Item = (usize, i32)> {
    let bytes = text.as_bytes();
    bytes.iter().enumerate().filter_map(move |(at, byte)| match byte {
        b'>' if at > 0 && bytes[at - 1] == b'-' => None,
        b'<' | b'(' | b'[' => Some((at, 1)),
        b'>' | b')' | b']' => Some((at, -1)),
        b',' | b';' | b' ' => Some((at, 0)),
        _ => None,
    })
}

/// Reads a v0 symbol as far as its first crate. For a method that is the crate of the `impl`
/// block, which the demangled text leaves out.
fn defining_crate(symbol: &str) -> Option<&str> {
    fn past_disambiguator(text: &str) -> &str {
        text.strip_prefix('s').and_then(|text| text.split_once('_')).map_or(text, |(_, rest)| rest)
    }
    let mut rest = symbol.strip_prefix("_R")?;
    loop {
        let (tag, after) = rest.split_at_checked(1)?;
        rest = match tag {
            "I" => after,
            "N" => after.get(1..)?,
            "M" | "X" => past_disambiguator(after),
            "C" => {
                let name = past_disambiguator(after);
                let (length, name) = name.split_at(name.find(|c: char| !c.is_ascii_digit())?);
                return name.strip_prefix('_').unwrap_or(name).get(..length.parse().ok()?);
            }
            _ => return None,
        };
    }
}

#[cfg(test)]
impl Name {
    /// For a name as `full` spells it, whose source is in the first crate that it mentions.
    pub fn written(full: &str) -> Self {
        let path = path(full);
        let krate = path.split_once("::").map(|(krate, _)| krate.to_owned());
        Self { full: full.to_owned(), path, krate }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_no_type_arguments() {
        for (name, expected) in [
            ("std::fs::read<&str>::inner", "std::fs::read::inner"),
            ("<&std::fs::File as std::io::Write>::write", "std::fs::File::write"),
            (
                "<a::Repo<fn(u8) -> a::B<u8>>>::get<(u8, u8)>::{closure#0}",
                "a::Repo::get::{closure#0}",
            ),
            ("<[a::B] as a::Sum>::sum", "a::Sum::sum"),
            ("<dyn a::Mail>::send", "a::Mail::send"),
            (
                "<<a::B>::c::{closure#0} as core::ops::function::Fn<()>>::call",
                "a::B::c::{closure#0}",
            ),
            ("unlink", "unlink"),
        ] {
            assert_eq!(path(name), expected);
        }
    }

    #[test]
    fn a_method_splits_outside_brackets() {
        let method = Method::of("<a::W<<a::B as a::C>::D> as a::T<u8>>::get<u8>").unwrap();
        assert_eq!(method.owner, "a::W<<a::B as a::C>::D>");
        assert_eq!((method.of_trait, method.name()), (Some("a::T<u8>"), "get"));
        assert_eq!(Method::of("a::free<u8>"), None);
    }

    #[test]
    fn a_pattern_matches_whole_segments() {
        let name = Name::written("std::env::var_os<&str>");
        assert!(name.is_under("std::env") && name.is_under("std::env::var*"));
        assert!(!name.is_under("std::env::var"));
    }

    #[test]
    fn only_a_closure_has_a_maker() {
        assert_eq!(maker_of("a::f<u8>::{closure#0}::{closure#12}"), Some("a::f<u8>::{closure#0}"));
        assert_eq!(maker_of("a::g<a::f::{closure#0}>"), None);
        assert_eq!(maker_of("a::f::{closure#0}::{shim:vtable#0}"), None);
    }

    #[test]
    fn types_are_found_at_each_depth() {
        assert_eq!(arguments("a::P<a::Q<u8, u8>, fn() -> u8>"), ["a::Q<u8, u8>", "fn() -> u8"]);
        assert_eq!(mentioned("f<&mut a::B, a::C<a::D>>"), ["a::B", "a::D", "a::C<a::D>"]);
    }

    #[test]
    fn a_method_belongs_to_the_crate_of_its_impl() {
        let name = Name::of("_RNvXs_Cs1a_3extNtCs2b_4caps2DbNtB4_3Ext2go");
        assert_eq!(name.full, "<caps::Db as ext::Ext>::go");
        assert_eq!(name.krate.as_deref(), Some("ext"));
        assert_eq!(Name::of("sqlite3_step").krate, None);
    }
}
