//! What changed between two threat models, in words.
//!
//! Facts are taken apart without `..`, so that a new one cannot be left out of the comparison.

use std::collections::{BTreeMap, BTreeSet};

use self::Effect::{Narrows, Other, Widens};
use super::inputs;
use crate::text::Revealed;
use crate::threat_model::Document;
use crate::threat_model::chains::is_way_out;
use crate::threat_model::facts::{AgentFacts, CapabilityFacts, Names, Scope, ToolFacts, allows};
use crate::threat_model::findings::Finding;
use crate::threat_model::words::{code, codes, duration, few};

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
    changes.agent(&old.agent, &new.agent);
    // Chains follow from the declarations, so they are news only if those are the same.
    if changes.0.is_empty() && !same_chains(old, new) {
        changes.add(Other, "the file's `chains` do not follow from its tools".to_owned());
    }
    changes.findings(old, new);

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

fn same_chains(old: &Document, new: &Document) -> bool {
    old.chains.len() == new.chains.len()
        && new.chains.iter().all(|chain| old.chains.contains(chain))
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
    fn permissions(&mut self, of: &str, old: &Names, new: &Names) {
        for gained in new.difference(old) {
            let effect = if allows(old, gained) { Other } else { Widens };
            self.add(effect, format!("{of} gained the permission {}", code(gained)));
        }
        for lost in old.difference(new) {
            let effect = if allows(new, lost) { Other } else { Narrows };
            self.add(effect, format!("{of} lost the permission {}", code(lost)));
        }
    }

    fn scope(&mut self, of: &str, old: Scope, new: Scope) {
        match new {
            _ if old == new => {}
            Scope::AllUsers => self.add(Widens, format!("{of} now reaches all users' data")),
            Scope::Session => {
                self.add(Narrows, format!("{of} now reaches only this session's data"))
            }
        }
    }

    fn prose(&mut self, of: &str, what: &str, old: Option<&String>, new: Option<&String>) {
        let quoted =
            |text: Option<&String>| text.map_or("none".to_owned(), |text| format!("\"{text}\""));
        if old != new {
            self.add(
                Other,
                format!("{of}: {what} changed from {} to {}", quoted(old), quoted(new)),
            );
        }
    }

    fn agent(&mut self, old: &AgentFacts, new: &AgentFacts) {
        let AgentFacts {
            name,
            description,
            permissions,
            irreversible,
            reads_external_data,
            autonomous,
            capabilities,
        } = new;
        let of = "the agent";
        self.prose(of, "name", Some(&old.name), Some(name));
        self.prose(of, "description", Some(&old.description), Some(description));
        self.permissions(of, &old.permissions, permissions);
        self.flag(of, "`irreversible`", [old.irreversible, *irreversible], Widens);
        self.flag(of, "`external_data`", [old.reads_external_data, *reads_external_data], Widens);
        self.flag(of, "`autonomous`", [old.autonomous, *autonomous], Other);
        let [were, are] =
            [&old.capabilities, capabilities].map(|held| held.keys().cloned().collect());
        self.set(of, "capability", &were, &are);
        for (name, new) in capabilities {
            if let Some(old) = old.capabilities.get(name) {
                self.capability(&format!("capability {}", code(name)), old, new);
            }
        }
    }

    fn capability(&mut self, of: &str, old: &CapabilityFacts, new: &CapabilityFacts) {
        let CapabilityFacts { permissions, irreversible, reads_external_data, data_scope } = new;
        self.permissions(of, &old.permissions, permissions);
        self.flag(of, "`irreversible`", [old.irreversible, *irreversible], Widens);
        self.flag(of, "`external_data`", [old.reads_external_data, *reads_external_data], Widens);
        self.scope(of, old.data_scope, *data_scope);
    }

    fn tools(&mut self, old: &Document, new: &Document) {
        let mut committed = BTreeMap::new();
        for tool in &old.tools {
            if committed.insert(&tool.name, tool).is_some() {
                self.add(Other, format!("the file lists {} twice", code(&tool.name)));
            }
        }
        let ends = Ends::of(new);
        for tool in &new.tools {
            let before = committed.remove(&tool.name);
            let roles = ends.new_roles(before, tool);
            if before.is_none() && roles.is_empty() {
                self.add(Widens, format!("new tool {}{}", code(&tool.name), with(tool)));
            }
            roles.into_iter().for_each(|role| self.add(Widens, role));
            if let Some(before) = before {
                self.tool(before, tool);
            }
        }
        for name in committed.keys() {
            self.add(Narrows, format!("tool {} removed", code(name)));
        }
    }

    fn tool(&mut self, old: &ToolFacts, new: &ToolFacts) {
        let ToolFacts {
            name,
            description,
            notes,
            systems_accessed,
            permissions,
            capabilities,
            data_scope,
            irreversible,
            reads_external_data,
            sink,
            accepted_risk,
            authorize,
            preview,
            timeout_ms,
            arguments,
            at_least_one,
        } = new;
        let of = &code(name);
        self.flag(of, "`authorize`", [old.authorize, *authorize], Narrows);
        match (&old.accepted_risk, accepted_risk) {
            (None, Some(why)) => {
                self.add(Widens, format!("{of}: approval waived, because \"{why}\""))
            }
            (Some(_), None) => self.add(Narrows, format!("{of}: approval no longer waived")),
            (was, is) => self.prose(of, "the waiver's reason", was.as_ref(), is.as_ref()),
        }
        // Either way is a risk: new harm, or a guard that is gone.
        match (old.irreversible, irreversible) {
            (false, true) => self.add(Widens, format!("{of} is now irreversible")),
            (true, false) => self.add(
                Widens,
                format!("{of}: `irreversible` removed, so not every call needs approval"),
            ),
            _ => {}
        }
        if old.reads_external_data && !reads_external_data {
            self.add(
                Widens,
                format!("{of}: `external_data` removed, so its output is now trusted"),
            );
        }
        if old.sink && !sink {
            self.add(Other, format!("{of} is no longer a sink"));
        }
        self.permissions(of, &old.permissions, permissions);
        if old.permissions == *permissions {
            self.set(of, "system", &old.systems_accessed, systems_accessed);
        }
        self.set(of, "capability", &old.capabilities, capabilities);
        self.scope(of, old.data_scope, *data_scope);
        self.flag(of, "`preview`", [old.preview, *preview], Narrows);
        inputs::compare(self, of, &old.arguments, arguments);
        for group in old.at_least_one.symmetric_difference(at_least_one) {
            let is_new = at_least_one.contains(group);
            self.flag(
                of,
                &format!("the rule \"at least one of {}\"", codes(group)),
                [!is_new, is_new],
                Narrows,
            );
        }
        let [was, is] = [old.timeout_ms, *timeout_ms].map(|limit| limit.map(duration));
        self.prose(of, "time limit", was.as_ref(), is.as_ref());
        self.prose(of, "description", Some(&old.description), Some(description));
        self.prose(of, "notes", old.notes.as_ref(), notes.as_ref());
    }

    /// Only under the rules that both releases applied.
    fn findings(&mut self, old: &Document, new: &Document) {
        let only_in = |one: &Document, other: &Document| -> Vec<String> {
            let known: BTreeSet<_> = other.findings.iter().map(Finding::id).collect();
            let comparable =
                one.findings.iter().filter(|finding| other.rules.contains(&finding.rule));
            let words = |finding: &Finding| {
                let place = finding.tool.as_ref().map_or("the agent".to_owned(), code);
                format!("on {place}: {}", finding.message)
            };
            comparable.filter(|finding| !known.contains(&finding.id())).map(words).collect()
        };
        for finding in only_in(new, old) {
            self.add(Widens, format!("new finding {finding}"));
        }
        for finding in only_in(old, new) {
            self.add(Narrows, format!("mended finding {finding}"));
        }
    }
}

/// The far ends of an agent's chains, in words.
struct Ends {
    reachable_from: String,
    can_steer: String,
}

impl Ends {
    fn of(model: &Document) -> Self {
        let those = |test: fn(&ToolFacts) -> bool| -> Vec<_> {
            model.tools.iter().filter(|tool| test(tool)).map(|tool| &tool.name).collect()
        };
        let reachable_from = match those(|tool| tool.reads_external_data) {
            sources if !sources.is_empty() => format!(", reachable from {}", few(sources)),
            _ if model.agent.reads_external_data => ", reachable from the host".to_owned(),
            _ => String::new(),
        };
        let can_steer = match those(|tool| tool.sink) {
            sinks if sinks.is_empty() => String::new(),
            sinks => format!(", which can steer {}", few(sinks)),
        };
        Self { reachable_from, can_steer }
    }

    fn new_roles(&self, old: Option<&ToolFacts>, new: &ToolFacts) -> Vec<String> {
        let gained = |role: fn(&ToolFacts) -> bool| role(new) && !old.is_some_and(role);
        let (name, with) = (code(&new.name), with(new));
        let mut roles = Vec::new();
        if gained(|tool| tool.sink) {
            let waived = if new.accepted_risk.is_some() { "; approval is waived" } else { "" };
            roles.push(format!("new sink {name}{}{with}{waived}", self.reachable_from));
        }
        if gained(|tool| tool.reads_external_data) {
            roles.push(format!("new source {name}{}{with}", self.can_steer));
        }
        if gained(is_way_out) {
            roles.push(format!("data can now leave through {name}"));
        }
        roles
    }
}

fn with(tool: &ToolFacts) -> String {
    match tool.permissions.is_empty() {
        true => String::new(),
        false => format!("; it has {}", codes(&tool.permissions)),
    }
}
