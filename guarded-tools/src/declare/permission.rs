use std::fmt;

use crate::text::{same, starts_with};

/// What a [`Permission`] allows. No verb implies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verb {
    /// Look at data.
    Read,
    /// Change data, in a way that can be changed back.
    Write,
    /// Run a program or a query.
    Execute,
    /// Destroy data. Irreversible.
    Delete,
    /// Pass data to someone else. Irreversible.
    Send,
    /// Move money. Irreversible.
    Pay,
    /// Give someone access. Irreversible.
    Grant,
}

impl Verb {
    /// The verb as it is written in a declaration.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Execute => "execute",
            Self::Delete => "delete",
            Self::Send => "send",
            Self::Pay => "pay",
            Self::Grant => "grant",
        }
    }

    pub(crate) const fn is_irreversible(self) -> bool {
        matches!(self, Self::Delete | Self::Send | Self::Pay | Self::Grant)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A verb and the system that it applies to. It displays as it is declared: `read:email:inbox`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Permission {
    verb: Verb,
    system: Option<&'static str>,
}

/// The constructor, kept off [`Permission`] because only expansions need it.
pub const fn permission(verb: Verb, system: Option<&'static str>) -> Permission {
    Permission { verb, system }
}

impl Permission {
    /// What may be done.
    pub const fn verb(&self) -> Verb {
        self.verb
    }

    /// Where it may be done, such as `email:inbox`. `None` means everywhere.
    pub const fn system(&self) -> Option<&'static str> {
        self.system
    }

    pub(crate) const fn covers(&self, other: &Self) -> bool {
        self.verb as u8 == other.verb as u8 && system_covers(self.system, other.system)
    }
}

/// Whole segments only: `email` covers `email:inbox` and not `emailer`.
pub(crate) const fn system_covers(wide: Option<&str>, narrow: Option<&str>) -> bool {
    match (wide, narrow) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(wide), Some(narrow)) => {
            same(wide, narrow) || starts_with(narrow, wide) && narrow.as_bytes()[wide.len()] == b':'
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.system {
            Some(system) => write!(f, "{}:{system}", self.verb),
            None => write!(f, "{}", self.verb),
        }
    }
}
