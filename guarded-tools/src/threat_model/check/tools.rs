//! What changed in the tools, in words.

use std::collections::BTreeMap;

use super::changes::Changes;
use super::changes::Effect::{Narrows, Other, Widens};
use super::inputs;
use crate::threat_model::chains::exits;
use crate::threat_model::document::Document;
use crate::threat_model::facts::{Loosenings, ToolFacts};
use crate::threat_model::words::{code, codes, duration, few};

impl Changes {
    pub(super) fn tools(&mut self, old: &Document, new: &Document) {
        let mut committed = BTreeMap::new();
        for tool in old.all_tools() {
            if committed.insert(&tool.name, tool).is_some() {
                self.add(Other, format!("the file lists {} twice", code(&tool.name)));
            }
        }
        let ends = Ends::of(new);
        for tool in new.all_tools() {
            let before = committed.remove(&tool.name);
            let roles = ends.new_roles(before, tool);
            if before.is_none() && roles.is_empty() {
                self.add(Widens, format!("new tool {}{}", code(&tool.name), with(tool)));
            }
            roles.into_iter().for_each(|role| self.add(Widens, role));
            if let Some(before) = before {
                self.tool(before, tool);
            }
            self.loosenings(before, tool);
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
            loosenings: _,
        } = new;
        let of = &code(name);
        self.flag(of, "`authorize`", [old.authorize, *authorize], Narrows);
        if old.accepted_risk.is_some() && accepted_risk.is_some() {
            let (was, is) = (old.accepted_risk.as_ref(), accepted_risk.as_ref());
            self.prose(of, "the waiver's reason", was, is);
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

    fn waiver(&mut self, of: &str, old: Option<&ToolFacts>, new: &ToolFacts) {
        let was = old.and_then(|old| old.accepted_risk.as_ref());
        let conditions = [old, Some(new)]
            .map(|tool| tool.and_then(|tool| tool.loosenings.waiver_condition.as_ref().map(code)));
        let (effect, how) = match (was, &new.accepted_risk, conditions) {
            (None, Some(why), [_, None]) => (Widens, format!("approval waived, because \"{why}\"")),
            (None, Some(why), [_, Some(is)]) => {
                (Widens, format!("approval waived if {is}, because \"{why}\""))
            }
            (Some(_), None, _) => (Narrows, "approval no longer waived".to_owned()),
            (_, _, [Some(was), None]) => (Widens, format!("the waiver's condition {was} removed")),
            (_, _, [None, Some(is)]) => (Narrows, format!("the waiver's condition {is} added")),
            (_, _, [Some(was), Some(is)]) if was != is => {
                (Widens, format!("the waiver's condition changed from {was} to {is}"))
            }
            _ => return,
        };
        self.add(effect, format!("{of}: {how}"));
    }

    /// A new tool is compared with one that loosens nothing.
    fn loosenings(&mut self, before: Option<&ToolFacts>, new: &ToolFacts) {
        let Loosenings {
            waiver_condition: _,
            allow_permits,
            contained,
            ambient,
            toolset,
            imported,
            delegates_to,
        } = &new.loosenings;
        let (of, none) = (&code(&new.name), Loosenings::default());
        let old = before.map_or(&none, |tool| &tool.loosenings);
        self.waiver(of, before, new);
        match (&old.allow_permits, allow_permits) {
            (None, Some(why)) => self.add(
                Widens,
                format!(
                    "{of}: `allow_permits` added, so a permit can spare its approval, because \"{why}\""
                ),
            ),
            (Some(_), None) => self.add(Narrows, format!("{of}: `allow_permits` removed")),
            (was, is) => self.prose(of, "the reason for permits", was.as_ref(), is.as_ref()),
        }
        match (&old.contained, contained) {
            (None, Some(why)) => {
                self.add(
                    Widens,
                    format!("{of} is now contained and never asks, because \"{why}\""),
                );
            }
            (Some(_), None) => self.add(Widens, format!("{of} is no longer contained")),
            (was, is) => self.prose(of, "the reason for `contained`", was.as_ref(), is.as_ref()),
        }
        self.set(of, "`ambient` reach", &old.ambient, ambient);
        match toolset {
            _ if *toolset == old.toolset => {}
            Some(name) => self.add(
                Widens,
                format!(
                    "{of} is now a method of the toolset {}, whose `self` is not checked",
                    code(name)
                ),
            ),
            None => self.add(Narrows, format!("{of} is no longer a method of a toolset")),
        }
        match (old.imported, imported) {
            (false, true) => self.add(
                Widens,
                format!("{of} is now imported: it forwards to another party's MCP server"),
            ),
            (true, false) => self.add(Narrows, format!("{of} is no longer imported")),
            _ => {}
        }
        self.set(of, "sub-agent", &old.delegates_to, delegates_to);
        inputs::loosened(self, of, before.map_or(&[], |tool| &tool.arguments), &new.arguments);
    }
}

/// The far ends of an agent's chains, in words.
struct Ends {
    reachable_from: String,
    can_steer: String,
}

impl Ends {
    fn of(model: &Document) -> Self {
        let reachable_from = match model.names_of(|tool| tool.reads_external_data) {
            sources if !sources.is_empty() => format!(", reachable from {}", few(sources)),
            _ if model.agent.reads_external_data => ", reachable from the host".to_owned(),
            _ => String::new(),
        };
        let can_steer = match model.names_of(|tool| tool.sink) {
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
        for exit in
            exits(new).filter(|&exit| !old.is_some_and(|old| exits(old).any(|had| had == exit)))
        {
            roles.push(format!("data can now leave through {name}, {}", exit.words(new)));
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
