//! Identifiers and portable names for whatever a server calls things.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

/// Providers take 64 characters. The rest is for the number that tells equal names apart.
const MAX_STEM: usize = 56;

const PLANNING_TOOL: &str = "declare_plan";

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The types that a module names, which none of its own may shadow.
pub const USED_TYPES: &[&str] = &[
    "BTreeMap",
    "BTreeSet",
    "Clone",
    "Debug",
    "Err",
    "None",
    "Ok",
    "Option",
    "Result",
    "Self",
    "Some",
    "String",
    "ToolError",
    "Value",
    "Vec",
];

/// Checks `--name`.
pub fn toolset(name: &str) -> Result<String, String> {
    let is_type = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric());
    if !is_type || name.len() > MAX_STEM {
        return Err(format!("write a type's name, such as `{}`", pascal(name, "Server")));
    }
    if USED_TYPES.contains(&name) {
        return Err(format!("the module needs `{name}` for another type; choose a different name"));
    }
    Ok(name.to_owned())
}

/// `name` in snake case. `stand_in` goes before one that does not start with a letter.
pub fn snake(name: &str, stand_in: &str) -> String {
    let ascii: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let mut snake = ascii.to_snake_case();
    if !snake.starts_with(|c: char| c.is_ascii_alphabetic()) {
        snake = format!("{stand_in} {snake}").to_snake_case();
    }
    snake.truncate(MAX_STEM);
    snake.trim_end_matches('_').to_owned()
}

pub fn pascal(name: &str, stand_in: &str) -> String {
    snake(name, stand_in).to_upper_camel_case()
}

/// Whether every provider takes `name` for an argument.
pub fn is_key(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// Whether every provider takes `name` for a tool, and the session has none of that name itself.
pub fn is_tool(name: &str) -> bool {
    is_key(name) && !name.starts_with('-') && name != PLANNING_TOOL
}

/// Hands out names that differ from each other in more than underscores and letter case, which the
/// macros ignore in variants and in the name of an input's type.
#[derive(Default)]
pub struct Scope {
    taken: HashSet<String>,
    /// The last number that was tried for each name.
    numbers: HashMap<String, usize>,
}

impl Scope {
    pub fn without(reserved: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let taken = reserved.into_iter().map(|name| key(name.as_ref())).collect();
        Self { taken, ..Self::default() }
    }

    /// `name`, or `name` with `separator` and a number.
    pub fn claim(&mut self, name: &str, separator: &str) -> String {
        let mut claimed = name.to_owned();
        while !self.taken.insert(key(&claimed)) {
            let number = self.numbers.entry(name.to_owned()).or_insert(1);
            *number += 1;
            claimed = format!("{name}{separator}{number}");
        }
        claimed
    }

    /// An identifier in snake case. A keyword gets a trailing underscore.
    pub fn identifier(&mut self, name: &str, stand_in: &str) -> String {
        let claimed = self.claim(&snake(name, stand_in), "_");
        if KEYWORDS.contains(&claimed.as_str()) { claimed + "_" } else { claimed }
    }
}

fn key(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

/// The names that the model sees: the server's own where `is_kept`, and otherwise their snake case.
pub fn for_the_model(names: &[&str], is_kept: fn(&str) -> bool, stand_in: &str) -> Vec<String> {
    let kept = names.iter().filter(|name| is_kept(name));
    let mut scope = Scope::without(kept.chain([&PLANNING_TOOL]));
    let mut rename = |name| scope.claim(&snake(name, stand_in), "_");
    names.iter().map(|&name| if is_kept(name) { name.to_owned() } else { rename(name) }).collect()
}
