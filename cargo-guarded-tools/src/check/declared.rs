//! What capabilities declare, read from the marks that `#[capability]` emits in the check's build.

use super::capability::Capability;
use super::name;

const LABEL: &str = "\0guarded-tools capability 1\0";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declared {
    name: String,
    module: String,
    pub executes: bool,
    pub file: String,
    pub line: u32,
}

pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Declared> {
    let starts = memchr::memmem::find_iter(bytes, LABEL);
    starts.filter_map(|start| Declared::read(&bytes[start + LABEL.len()..]))
}

/// A type's path also names the functions that it is declared in, so the longest module wins.
pub fn of<'a>(
    capability: &Capability,
    all: impl IntoIterator<Item = &'a Declared>,
) -> Option<&'a Declared> {
    let path = name::path(capability.as_str().trim_start_matches("dyn "));
    let (scope, name) = path.rsplit_once("::")?;
    let is_it = |declared: &&Declared| {
        let rest = scope.strip_prefix(&declared.module);
        declared.name == name && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    };
    all.into_iter().filter(is_it).max_by_key(|declared| declared.module.len())
}

impl Declared {
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut fields = bytes.split(|byte| *byte == 0);
        let mut next = || str::from_utf8(fields.next()?).ok();
        Some(Self {
            name: next()?.to_owned(),
            executes: next()?.parse().ok()?,
            module: next()?.to_owned(),
            file: next()?.to_owned(),
            line: next()?.parse().ok()?,
        })
    }
}
