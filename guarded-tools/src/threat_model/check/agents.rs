//! What changed in the grants and capabilities of an agent and its sub-agents, in words.

use std::collections::BTreeMap;

use super::changes::Changes;
use super::changes::Effect::{Narrows, Other, Widens};
use crate::threat_model::document::Document;
use crate::threat_model::facts::{AgentFacts, CapabilityFacts};
use crate::threat_model::words::code;

impl Changes {
    pub(super) fn agents(&mut self, old: &Document, new: &Document) {
        self.agent("the agent", &old.agent, &new.agent);
        let mut committed: BTreeMap<_, _> =
            old.sub_agents.iter().map(|child| (&child.agent.name, &child.agent)).collect();
        for child in new.sub_agents.iter().map(|child| &child.agent) {
            let of = format!("sub-agent {}", code(&child.name));
            match committed.remove(&child.name) {
                Some(before) => self.agent(&of, before, child),
                None => self.add(Widens, format!("new {of}")),
            }
        }
        for name in committed.keys() {
            self.add(Narrows, format!("sub-agent {} removed", code(name)));
        }
    }

    fn agent(&mut self, of: &str, old: &AgentFacts, new: &AgentFacts) {
        let AgentFacts {
            name,
            description,
            permissions,
            irreversible,
            reads_external_data,
            autonomous,
            capabilities,
        } = new;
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
        let CapabilityFacts {
            permissions,
            irreversible,
            reads_external_data,
            data_scope,
            contained,
            wraps,
        } = new;
        self.permissions(of, &old.permissions, permissions);
        self.flag(of, "`irreversible`", [old.irreversible, *irreversible], Widens);
        self.flag(of, "`external_data`", [old.reads_external_data, *reads_external_data], Widens);
        self.scope(of, old.data_scope, *data_scope);
        self.flag(of, "`contained`", [old.contained.is_some(), contained.is_some()], Widens);
        if old.contained.is_some() && contained.is_some() {
            self.prose(
                of,
                "the reason for `contained`",
                old.contained.as_ref(),
                contained.as_ref(),
            );
        }
        self.set(of, "wrapped capability", &old.wraps, wraps);
    }
}
