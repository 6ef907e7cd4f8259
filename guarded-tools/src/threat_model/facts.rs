//! The declarations as plain data.
//!
//! Committed files hold these. A field that is added later must be left out at its default value,
//! so that an agent that does not use it still matches its file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::arguments::{self, Argument};
use crate::policy::{Authority, CapabilityDecl};
use crate::tool::Entry;
use crate::{Agent, DataScope, Verb};

pub type Names = BTreeSet<String>;

/// In `systems_accessed`, for a permission that names no system.
pub const EVERY_SYSTEM: &str = "*";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentFacts {
    pub name: String,
    pub description: String,
    pub permissions: Names,
    pub irreversible: bool,
    pub reads_external_data: bool,
    pub autonomous: bool,
    pub capabilities: BTreeMap<String, CapabilityFacts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapabilityFacts {
    pub permissions: Names,
    pub irreversible: bool,
    pub reads_external_data: bool,
    pub data_scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolFacts {
    pub name: String,
    pub description: String,
    pub notes: Option<String>,
    pub systems_accessed: Names,
    pub permissions: Names,
    pub capabilities: Names,
    pub data_scope: Scope,
    pub irreversible: bool,
    pub reads_external_data: bool,
    pub sink: bool,
    pub accepted_risk: Option<String>,
    pub authorize: bool,
    pub preview: bool,
    pub timeout_ms: Option<u64>,
    pub arguments: Vec<Argument>,
    pub at_least_one: BTreeSet<Names>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Session,
    AllUsers,
}

/// The name under which each held capability is listed, by its module and its own name.
type Labels = BTreeMap<(&'static str, &'static str), String>;

pub fn of<A: Agent>() -> (AgentFacts, Vec<ToolFacts>) {
    let labels = labels(A::HELD);
    let held =
        A::HELD.iter().map(|held| (labels[&(held.module, held.name)].clone(), capability(held)));
    let grant = A::GRANT;
    let agent = AgentFacts {
        name: grant.name.to_owned(),
        description: prose(grant.doc),
        permissions: permissions(&grant.authority),
        irreversible: grant.authority.irreversible,
        reads_external_data: grant.authority.external_data,
        autonomous: grant.autonomous,
        capabilities: held.collect(),
    };
    (agent, A::toolset().entries.iter().map(|entry| tool(entry, &labels)).collect())
}

/// Namesakes are numbered in the order of the agent's fields, so that moving code changes nothing.
fn labels(held: &[&CapabilityDecl]) -> Labels {
    let mut namesakes = BTreeMap::new();
    let mut labels = Labels::new();
    for &&CapabilityDecl { module, name, .. } in held {
        labels.entry((module, name)).or_insert_with(|| {
            match *namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.to_owned(),
                nth => format!("{name}#{nth}"),
            }
        });
    }
    labels
}

fn capability(decl: &CapabilityDecl) -> CapabilityFacts {
    CapabilityFacts {
        permissions: permissions(&decl.authority),
        irreversible: decl.authority.irreversible,
        reads_external_data: decl.authority.external_data,
        data_scope: decl.data_scope.into(),
    }
}

fn tool<A>(entry: &Entry<A>, labels: &Labels) -> ToolFacts {
    let (info, decl) = (entry.info, entry.info.decl);
    let (arguments, at_least_one) = arguments::of(decl.input);
    // A tool declares all that its capabilities can do, so its permissions name their systems too.
    let systems = info.permissions().iter().map(|held| held.system().unwrap_or(EVERY_SYSTEM));
    // `CallInfo` has no label: no agent holds it, and it reaches nothing.
    let taken =
        decl.capabilities.iter().filter_map(|taken| labels.get(&(taken.module, taken.name)));
    ToolFacts {
        name: info.name().to_owned(),
        description: prose(info.description()),
        notes: info.notes().map(prose),
        systems_accessed: systems.map(str::to_owned).collect(),
        permissions: permissions(&decl.authority),
        capabilities: taken.cloned().collect(),
        data_scope: info.data_scope().into(),
        irreversible: info.irreversible(),
        reads_external_data: info.external_data(),
        sink: entry.is_sink,
        accepted_risk: entry.waiver.map(prose),
        authorize: decl.has_authorize,
        preview: decl.has_preview,
        timeout_ms: decl.timeout.map(|limit| limit.as_millis().try_into().unwrap_or(u64::MAX)),
        arguments,
        at_least_one,
    }
}

fn permissions(authority: &Authority) -> Names {
    authority.permissions.iter().map(ToString::to_string).collect()
}

/// Text from `include_str!` has the line ends of the checkout.
fn prose(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

/// The permissions that cover this one, widest first: `read`, `read:email`, `read:email:inbox`.
pub fn covering(permission: &str) -> impl Iterator<Item = &str> {
    permission.match_indices(':').map(|(end, _)| &permission[..end]).chain([permission])
}

pub fn allows(held: &Names, permission: &str) -> bool {
    covering(permission).any(|wider| held.contains(wider))
}

/// What follows `verb` in the permission, such as `:email` or nothing. `None` for another verb.
pub fn after(verb: Verb, permission: &str) -> Option<&str> {
    permission.strip_prefix(verb.as_str())
}

impl ToolFacts {
    pub fn can(&self, verb: Verb) -> bool {
        self.permissions.iter().any(|permission| after(verb, permission).is_some())
    }

    /// The arguments that are marked `destination`, without their parts.
    pub fn destinations(&self) -> Vec<&str> {
        let marked = self.arguments.iter().filter(|argument| argument.destination);
        arguments::outermost(marked).map(|argument| argument.name.as_str()).collect()
    }

    /// The capabilities that it takes, other than those with no permissions.
    pub fn handles<'a>(
        &'a self,
        agent: &'a AgentFacts,
    ) -> impl Iterator<Item = (&'a String, &'a CapabilityFacts)> {
        let taken =
            self.capabilities.iter().filter_map(|name| agent.capabilities.get_key_value(name));
        taken.filter(|(_, capability)| !capability.permissions.is_empty())
    }
}

impl From<DataScope> for Scope {
    fn from(scope: DataScope) -> Self {
        match scope {
            DataScope::Session => Self::Session,
            DataScope::AllUsers => Self::AllUsers,
        }
    }
}
