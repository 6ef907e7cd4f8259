//! Copies an agent's declarations, and those of its sub-agents, into plain data.

use std::any::TypeId;
use std::collections::BTreeMap;

use super::arguments;
use super::document::Document;
use super::facts::{
    AgentFacts, CapabilityFacts, EVERY_SYSTEM, Loosenings, Names, SubAgent, ToolFacts,
};
use crate::Agent;
use crate::declare::child::{Child, ChildTool};
use crate::declare::{Authority, CapabilityDecl};

/// The name under which each held capability is listed, by its module and its own name.
type Capabilities = BTreeMap<(&'static str, &'static str), String>;

/// The name under which each agent is listed.
type Agents = BTreeMap<TypeId, String>;

pub(super) fn declarations<A: Agent>() -> Document {
    let root = Child::of::<A>();
    let family = root.family();
    let agents = labels(family.iter().map(|member| ((member.type_id)(), member.grant.name)));
    let sub_agents = family[1..].iter().map(|child| {
        let (agent, mut tools) = member(child, &agents);
        for tool in &mut tools {
            tool.name = format!("{}.{}", agent.name, tool.name);
        }
        SubAgent { agent, tools }
    });
    let (agent, tools) = member(&root, &agents);
    Document::new(agent, tools, sub_agents.collect())
}

fn member(member: &Child, agents: &Agents) -> (AgentFacts, Vec<ToolFacts>) {
    let (grant, held) = (member.grant, (member.held)());
    let capabilities = labels(held.iter().map(|held| ((held.module, held.name), held.name)));
    let held =
        held.iter().map(|held| (capabilities[&(held.module, held.name)].clone(), capability(held)));
    let agent = AgentFacts {
        name: agents[&(member.type_id)()].clone(),
        description: prose(grant.doc),
        permissions: permissions(&grant.authority),
        irreversible: grant.authority.irreversible,
        reads_external_data: grant.authority.external_data,
        autonomous: grant.autonomous,
        capabilities: held.collect(),
    };
    (agent, (member.tools)().iter().map(|entry| tool(entry, &capabilities, agents)).collect())
}

/// Namesakes are numbered in the order of the agent's fields, so that moving code changes nothing.
fn labels<K: Ord>(named: impl Iterator<Item = (K, &'static str)>) -> BTreeMap<K, String> {
    let mut namesakes = BTreeMap::new();
    let mut labels = BTreeMap::new();
    for (key, name) in named {
        labels.entry(key).or_insert_with(|| {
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
        contained: decl.contained.map(prose),
        wraps: (decl.fields)().iter().flatten().map(|field| field.name.to_owned()).collect(),
    }
}

fn tool(entry: &ChildTool, capabilities: &Capabilities, agents: &Agents) -> ToolFacts {
    let (info, decl) = (entry.info, entry.info.decl);
    let (arguments, at_least_one) = arguments::of(decl.input);
    // A tool declares all that its capabilities can do, so its permissions name their systems too.
    let systems = info.permissions().iter().map(|held| held.system().unwrap_or(EVERY_SYSTEM));
    // `CallInfo` has no label: no agent holds it, and it reaches nothing.
    let taken =
        decl.capabilities.iter().filter_map(|taken| capabilities.get(&(taken.module, taken.name)));
    let children = decl.capabilities.iter().filter_map(|taken| taken.child);
    let reasons = decl.capabilities.iter().filter_map(|taken| taken.contained.map(prose));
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
        loosenings: Loosenings {
            waiver_condition: entry.waiver_condition.map(str::to_owned),
            allow_permits: entry.allow_permits.map(prose),
            contained: decl
                .is_contained()
                .then(|| Vec::from_iter(Names::from_iter(reasons)).join("; ")),
            ambient: decl.ambient.iter().map(ToString::to_string).collect(),
            toolset: decl.toolset.map(|toolset| toolset.name.to_owned()),
            imported: decl.toolset.is_some_and(|toolset| toolset.imported),
            delegates_to: children.map(|child| agents[&(child.type_id)()].clone()).collect(),
        },
    }
}

fn permissions(authority: &Authority) -> Names {
    authority.permissions.iter().map(ToString::to_string).collect()
}

/// Text from `include_str!` has the line ends of the checkout.
fn prose(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}
