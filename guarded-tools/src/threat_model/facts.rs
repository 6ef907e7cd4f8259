//! The declarations as plain data.
//!
//! Committed files hold these. A field that is added later must be left out at its default value,
//! so that an agent that does not use it still matches its file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use super::arguments::Names;
use super::arguments::{self, Argument};
use crate::declare::Ambient;
use crate::{DataScope, Verb};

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contained: Option<String>,
    /// The capabilities in its fields.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub wraps: Names,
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
    #[serde(flatten)]
    pub loosenings: Loosenings,
}

/// What spares a question, or takes a tool out of the compiler's sight. A file of the first
/// revision has none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loosenings {
    /// The function that limits `accepted_risk`, as it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver_condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_permits: Option<String>,
    /// Set if the tool is contained: the reasons of its capabilities.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contained: Option<String>,
    #[serde(skip_serializing_if = "Names::is_empty")]
    pub ambient: Names,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolset: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    /// The agents that the tool can start, which may include its own.
    #[serde(skip_serializing_if = "Names::is_empty")]
    pub delegates_to: Names,
}

/// An agent that a tool can start, directly or through others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubAgent {
    pub agent: AgentFacts,
    /// They are named `Agent.tool`, so that chains and findings can hold them beside the parent's.
    pub tools: Vec<ToolFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Session,
    AllUsers,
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

    /// Its `ambient` reach, less the connection to the server of an imported tool.
    pub fn own_reach(&self) -> Vec<&str> {
        let connection = [Ambient::Network, Ambient::Process].map(Ambient::as_str);
        let kinds = self.loosenings.ambient.iter().map(String::as_str);
        kinds.filter(|kind| !(self.loosenings.imported && connection.contains(kind))).collect()
    }

    pub fn reaches(&self, kind: Ambient) -> bool {
        self.own_reach().contains(&kind.as_str())
    }

    pub fn is_contained(&self) -> bool {
        self.loosenings.contained.is_some()
    }

    /// Whether it runs programs that nothing contains.
    pub fn runs_programs(&self) -> bool {
        self.can(Verb::Execute) && !self.is_contained() || self.reaches(Ambient::Process)
    }

    /// Whether every call asks, unless a waiver or a permit covers it.
    pub fn is_reversible_execute(&self) -> bool {
        self.can(Verb::Execute) && !self.irreversible && !self.is_contained()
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
