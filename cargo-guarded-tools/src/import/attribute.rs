//! The layout of attributes, most of which rustfmt leaves as it finds them.

use super::literal::{self, WIDTH};

/// One entry of an attribute.
pub enum Key {
    Code(String),
    /// A key, and any text for its value.
    Text(&'static str, String),
    /// A key, and code for its items.
    List(&'static str, Vec<String>),
}

/// The lines of an attribute, or nothing if it has no keys. rustfmt breaks no string, and leaves
/// alone an attribute that holds a long one.
pub fn attribute(name: &str, keys: &[Key], indent: usize) -> String {
    if keys.is_empty() {
        return String::new();
    }
    let inline: Vec<_> = keys.iter().map(Key::inline).collect();
    let line = format!("{:indent$}#[{name}({})]\n", "", inline.join(", "));
    if line.chars().count() <= WIDTH {
        return line;
    }
    let inner = indent + 4;
    let keys: Vec<_> =
        keys.iter().map(|key| format!("{:inner$}{}", "", key.wrapped(inner))).collect();
    format!("{0:indent$}#[{name}(\n{1}\n{0:indent$})]\n", "", keys.join(",\n"))
}

impl Key {
    fn inline(&self) -> String {
        match self {
            Self::Code(code) => code.clone(),
            Self::Text(key, text) => format!("{key} = {}", literal::string(text)),
            Self::List(key, items) => format!("{key}({})", items.join(", ")),
        }
    }

    fn wrapped(&self, indent: usize) -> String {
        let inner = indent + 4;
        match self {
            Self::Text(key, text) => {
                format!("{key} = {}", literal::wrapped(text, indent + key.len() + 3, inner))
            }
            Self::List(key, items) if indent + self.inline().chars().count() >= WIDTH => {
                let items: Vec<_> =
                    items.iter().map(|item| format!("{:inner$}{item}", "")).collect();
                format!("{key}(\n{}\n{:indent$})", items.join(",\n"), "")
            }
            _ => self.inline(),
        }
    }
}

/// rustfmt puts a parameter beside its attribute if as little as `name: Option<` fits there, and
/// then tears the type apart. A break in the attribute's last string prevents that.
pub fn keep_apart(attribute: &mut String, parameter: &str, indent: usize) {
    let room = WIDTH.saturating_sub(attribute.chars().count());
    let is_torn = parameter.find('<').is_some_and(|at| at < room && parameter.len() > room);
    if let Some(space) = attribute.rfind(' ').filter(|_| is_torn) {
        attribute.insert_str(space + 1, &format!("\\\n{:1$}", "", indent + 8));
    }
}
