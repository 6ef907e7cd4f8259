//! What the binaries hold: each tool's reach, and each capability's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::capability::Capability;
use super::cargo::Built;
use super::declared::{self, Declared};
use super::graph::{Id, Trail};
use super::name::Method;
use super::program::Program;
use super::rules::{Kind, Kinds};
use super::targets::Target;
use super::tools::{self, Entry, Label, Tool};
use super::{chain, elf, walk};

/// A tool that is in several binaries stands once, with all that it reaches in any.
#[derive(Default)]
pub struct Survey {
    pub tools: BTreeMap<Label, Reached>,
    /// What each method reaches, by its name.
    pub capabilities: BTreeMap<Capability, BTreeMap<String, Kinds>>,
    pub declared: BTreeSet<Declared>,
    /// The tools of the user's libraries, linked or not.
    pub in_libraries: BTreeSet<Label>,
    /// The selected packages' targets that no build has given a binary or a library for.
    pub unread: Vec<Target>,
}

#[derive(Default)]
pub struct Reached {
    pub kinds: BTreeMap<Kind, Chain>,
    /// By the name of the function that cannot be read.
    pub unreadable: BTreeMap<String, Chain>,
}

#[derive(Serialize)]
pub struct Chain {
    pub entry: Entry,
    /// The calls that a reader would know, after the tool's name.
    pub chain: Vec<String>,
    pub symbols: Vec<String>,
}

impl Survey {
    pub fn add(&mut self, built: &Built) -> Result<()> {
        let cannot_read = |path: &Path| format!("`{}` cannot be read", path.display());
        for path in &built.libraries {
            let bytes = fs::read(path).with_context(|| cannot_read(path))?;
            self.in_libraries.extend(tools::labels_in(&bytes));
        }
        for (path, sources) in &built.bundles {
            let bytes = fs::read(path).with_context(|| cannot_read(path))?;
            let is_own = |label: &Label| Path::new(&label.file).starts_with(sources);
            self.in_libraries.extend(tools::labels_in(&bytes).filter(is_own));
        }
        for path in &built.binaries {
            self.add_binary(path, built).with_context(|| cannot_read(path))?;
        }
        self.unread.retain(|target| !built.sources.contains(&target.source));
        Ok(())
    }

    pub fn unlinked(&self) -> impl Iterator<Item = &Label> {
        self.in_libraries.iter().filter(|label| !self.tools.contains_key(label))
    }

    fn add_binary(&mut self, path: &Path, built: &Built) -> Result<()> {
        let bytes = fs::read(path)?;
        let program = Program::new(elf::read(&bytes)?, &built.local_crates);
        self.declared.extend(declared::all_in(&bytes));
        let mut tools = tools::find(&program.graph)?;
        // The library's own tools would let a target without any pass.
        tools.retain(|tool| tool.krate != "guarded_tools");
        retain_used(&program, &mut tools, built);
        for tool in &tools {
            self.add_tool(&program, tool);
        }
        let taken: BTreeSet<_> = tools.iter().flat_map(|tool| &tool.capabilities).collect();
        for capability in taken.into_iter().filter(|capability| !capability.is_built_in()) {
            self.add_capability(&program, capability);
        }
        Ok(())
    }

    fn add_tool(&mut self, program: &Program, tool: &Tool) {
        let reach = walk::of_tool(program, &tool.entries, &tool.capabilities);
        let reached = self.tools.entry(tool.label.clone()).or_default();
        for (kind, way) in reach.kinds {
            reached.kinds.entry(kind).or_insert_with(|| Chain::of(program, tool, &way));
        }
        for way in reach.unreadable {
            let chain = Chain::of(program, tool, &way);
            reached
                .unreadable
                .entry(chain.chain.last().cloned().unwrap_or_default())
                .or_insert(chain);
        }
    }

    fn add_capability(&mut self, program: &Program, capability: &Capability) {
        let is_trait = capability.as_str().starts_with("dyn ");
        // An async method is several functions, and a generic one has several copies.
        let mut functions: BTreeMap<String, Vec<Id>> = BTreeMap::new();
        for node in capability.methods(&program.graph) {
            let Some(method) = Method::of(&program.name(node).full) else { continue };
            let name =
                if is_trait { chain::method(program, node) } else { method.name().to_owned() };
            functions.entry(name).or_default().push(node);
        }
        let methods = self.capabilities.entry(capability.clone()).or_default();
        for (name, nodes) in functions {
            methods.entry(name).or_default().extend(walk::of_method(program, &nodes));
        }
    }
}

impl Chain {
    fn of(program: &Program, tool: &Tool, way: &[Id]) -> Self {
        let position = tool.entries.iter().position(|entry| Some(entry) == way.first());
        let entry = Entry::ALL[position.unwrap_or_default()];
        let mut chain = chain::steps(program, way);
        if chain.len() > 1 && chain[0].rsplit("::").next() == Some(&tool.label.name) {
            chain.remove(0);
        }
        Self { entry, chain, symbols: chain::symbols(program, way) }
    }
}

/// A mark keeps even a tool that no agent lists. In a dependency, the user could not mend that one.
fn retain_used(program: &Program, tools: &mut Vec<Tool>, built: &Built) {
    let is_local = |tool: &Tool| built.local_crates.contains(&tool.krate);
    let nodes = &program.graph.nodes;
    let Some(main) = nodes.iter().position(|node| node.symbol == "main") else { return };
    if !tools.iter().all(is_local) {
        let mut used = Trail::default();
        program.graph.spread(main, &mut used, |_| true);
        let is_used = |tool: &Tool| {
            let is_run = |node: &&Id| program.name(**node).path.ends_with("::run");
            nodes[tool.entries[0]].edges.iter().find(is_run).is_none_or(|run| used.has(*run))
        };
        tools.retain(|tool| is_local(tool) || is_used(tool));
    }
}
