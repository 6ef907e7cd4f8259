//! What changed between two threat models, in words.
//!
//! `agents`, `tools` and `inputs` take the facts apart without `..`, so that a new one cannot be
//! left out of the comparison.

use std::collections::{BTreeMap, BTreeSet};

use self::Effect::{Narrows, Other, Widens};
use crate::text::Revealed;
use crate::threat_model::facts::{Names, Scope, allows};
use crate::threat_model::findings::Finding;
use crate::threat_model::words::code;
use crate::threat_model::{Document, REVISION, chains};

/// What a change does to the agent's privilege, in the order of the message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Widens,
    Other,
    Narrows,
}

#[derive(Default)]
pub struct Changes(BTreeMap<Effect, Vec<String>>);

/// `None` if the two differ at most in wording and order.
pub fn between(old: &Document, new: &Document) -> Option<String> {
    let mut changes = Changes::default();
    changes.tools(old, new);
    changes.agents(old, new);
    let is_unchanged = changes.0.is_empty();
    // Chains follow from the declarations, so they are news only if those are the same.
    if is_unchanged && !has_its_chains(old) {
        changes.add(Other, "the file's `chains` do not follow from its tools".to_owned());
    }
    if old.revision == REVISION {
        changes.findings(old, new);
    } else if is_unchanged {
        // A rule may have found more then than it does now, but never less.
        changes.new_findings(old, new);
    } else {
        let reread = Document::new(old.agent.clone(), old.tools.clone(), old.sub_agents.clone());
        changes.findings(&reread, new);
    }

    let sections = changes.0.into_iter().map(|(effect, lines)| {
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

fn has_its_chains(file: &Document) -> bool {
    let expected = chains::of(file, file.revision);
    file.chains.len() == expected.len() && expected.iter().all(|chain| file.chains.contains(chain))
}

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

    fn findings(&mut self, old: &Document, new: &Document) {
        self.new_findings(old, new);
        for finding in findings_only_in(old, new) {
            self.add(Narrows, format!("mended finding {finding}"));
        }
    }

    fn new_findings(&mut self, old: &Document, new: &Document) {
        for finding in findings_only_in(new, old) {
            self.add(Widens, format!("new finding {finding}"));
        }
    }
}

/// Only under the rules that both releases applied.
fn findings_only_in(one: &Document, other: &Document) -> Vec<String> {
    let known: BTreeSet<_> = other.findings.iter().map(Finding::id).collect();
    let comparable = one.findings.iter().filter(|finding| other.rules.contains(&finding.rule));
    let words = |finding: &Finding| {
        let place = finding.tool.as_ref().map_or("the agent".to_owned(), code);
        format!("on {place}: {}", finding.message)
    };
    comparable.filter(|finding| !known.contains(&finding.id())).map(words).collect()
}
