//! What changed between two threat models, in words.
//!
//! `agents`, `tools` and `inputs` take the facts apart without `..`, so that a new one cannot be
//! left out of the comparison.

use std::collections::BTreeMap;

use self::Effect::{Narrows, Other, Widens};
use crate::text::Revealed;
use crate::threat_model::facts::{Names, Scope, allows};
use crate::threat_model::words::code;

/// What a change does to the agent's privilege, in the order of the message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Widens,
    Other,
    Narrows,
}

#[derive(Default)]
pub struct Changes(BTreeMap<Effect, Vec<String>>);

impl Effect {
    pub fn reversed(self) -> Self {
        match self {
            Widens => Narrows,
            Other => Other,
            Narrows => Widens,
        }
    }
}

impl Changes {
    pub fn add(&mut self, effect: Effect, words: String) {
        self.0.entry(effect).or_default().push(words);
    }

    /// A fact that is there or not. Adding it has the effect `added`.
    pub fn flag(&mut self, of: &str, what: &str, [old, new]: [bool; 2], added: Effect) {
        match (old, new) {
            (false, true) => self.add(added, format!("{of}: {what} added")),
            (true, false) => self.add(added.reversed(), format!("{of}: {what} removed")),
            _ => {}
        }
    }

    /// A set in which more is wider.
    pub fn set(&mut self, of: &str, what: &str, old: &Names, new: &Names) {
        for name in new.difference(old) {
            self.add(Widens, format!("{of} gained the {what} {}", code(name)));
        }
        for name in old.difference(new) {
            self.add(Narrows, format!("{of} lost the {what} {}", code(name)));
        }
    }

    /// A permission that the other side covers changes nothing by coming or going.
    pub fn permissions(&mut self, of: &str, old: &Names, new: &Names) {
        for gained in new.difference(old) {
            let effect = if allows(old, gained) { Other } else { Widens };
            self.add(effect, format!("{of} gained the permission {}", code(gained)));
        }
        for lost in old.difference(new) {
            let effect = if allows(new, lost) { Other } else { Narrows };
            self.add(effect, format!("{of} lost the permission {}", code(lost)));
        }
    }

    pub fn scope(&mut self, of: &str, old: Scope, new: Scope) {
        match new {
            _ if old == new => {}
            Scope::AllUsers => self.add(Widens, format!("{of} now reaches all users' data")),
            Scope::Session => {
                self.add(Narrows, format!("{of} now reaches only this session's data"))
            }
        }
    }

    pub fn prose(&mut self, of: &str, what: &str, old: Option<&String>, new: Option<&String>) {
        let quoted =
            |text: Option<&String>| text.map_or("none".to_owned(), |text| format!("\"{text}\""));
        if old != new {
            self.add(
                Other,
                format!("{of}: {what} changed from {} to {}", quoted(old), quoted(new)),
            );
        }
    }

    /// `None` if nothing has changed.
    pub fn into_text(self) -> Option<String> {
        let sections = self.0.into_iter().map(|(effect, lines)| {
            let title = match effect {
                Widens => "Wider",
                Other => "Changed",
                Narrows => "Narrower",
            };
            let lines = lines.iter().map(|line| format!("  - {}\n", Revealed(line)));
            format!("{title}:\n{}", lines.collect::<String>())
        });
        Some(sections.collect::<String>()).filter(|text| !text.is_empty())
    }
}
