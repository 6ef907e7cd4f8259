use super::{Message, Permission, Verb};

/// Whose data a capability or a tool can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataScope {
    /// Only the data of the user that this session serves.
    Session,
    /// Anyone's data.
    AllUsers,
}

impl DataScope {
    /// The scope as it is written in a declaration.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::AllUsers => "all_users",
        }
    }
}

/// What a capability can do, a tool declares or an agent is granted.
#[derive(Clone, Copy, Debug)]
pub struct Authority {
    pub permissions: &'static [Permission],
    pub irreversible: bool,
    pub external_data: bool,
}

/// What `#[agent]` says of the agent itself.
#[derive(Debug)]
pub struct Grant {
    /// The name in records, events and threat models: `name = "…"`, else the struct's.
    pub name: &'static str,
    pub doc: &'static str,
    pub authority: Authority,
    pub autonomous: bool,
}

impl Authority {
    pub const NONE: Self = Self { permissions: &[], irreversible: false, external_data: false };

    pub(crate) const fn allows(&self, needed: &Permission) -> bool {
        const_for!(held in self.permissions => {
            if held.covers(needed) {
                return true;
            }
        });
        false
    }

    /// Whether it does more than read.
    pub(crate) const fn has_effect(&self) -> bool {
        const_for!(permission in self.permissions => {
            if !matches!(permission.verb(), Verb::Read) {
                return true;
            }
        });
        self.irreversible
    }

    pub(crate) const fn has_verb(&self, verb: Verb) -> bool {
        const_for!(permission in self.permissions => {
            if permission.verb() as u8 == verb as u8 {
                return true;
            }
        });
        false
    }

    pub(crate) const fn covers(&self, other: &Self) -> bool {
        const_for!(needed in other.permissions => {
            if !self.allows(needed) {
                return false;
            }
        });
        (self.irreversible || !other.irreversible) && (self.external_data || !other.external_data)
    }

    /// Says what `other` has beyond `self`: the first gap, then `clause`, then any further gaps.
    pub(crate) const fn gaps(&self, other: &Self, opening: Message, clause: &[&str]) -> Message {
        let mut message = opening;
        let mut count = 0;
        const_for!(needed in other.permissions => {
            if !self.allows(needed) {
                let verb = needed.verb().as_str();
                message = match needed.system() {
                    Some(system) => gap(message, count, &[verb, ":", system], clause),
                    None => gap(message, count, &[verb], clause),
                };
                count += 1;
            }
        });
        if other.irreversible && !self.irreversible {
            message = gap(message, count, &["irreversible = true"], clause);
            count += 1;
        }
        if other.external_data && !self.external_data {
            message = gap(message, count, &["external_data = true"], clause);
            count += 1;
        }
        message.and(if count > 1 { &["; add them"] } else { &["; add it"] })
    }
}

const fn gap(message: Message, earlier: usize, what: &[&str], clause: &[&str]) -> Message {
    match earlier {
        0 => message.and(&["`"]).and(what).and(&["`"]).and(clause),
        _ => message.and(&[", nor `"]).and(what).and(&["`"]),
    }
}
