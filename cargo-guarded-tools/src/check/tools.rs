//! The tools of a binary, read from the marks that `#[tool]` emits in the check's build.

use std::fmt;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::capability::Capability;
use super::graph::{Graph, Id, Place};
use super::name;
use super::rules::{Kind, Kinds};

const SYMBOL: &str = "__GUARDED_TOOLS_MARK";
const LABEL: &str = "\0guarded-tools mark 1\0";

/// What a tool declares, and where.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub file: String,
    pub line: u32,
    pub name: String,
    /// What the tool declares beyond its toolset.
    pub ambient: Kinds,
    pub toolset: Option<Toolset>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toolset {
    pub name: String,
    pub ambient: Kinds,
}

/// A way into a tool's code.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Body,
    Authorize,
    Preview,
    /// The `check`, default and parser of each argument.
    Check,
}

pub struct Tool {
    pub label: Label,
    pub krate: String,
    pub capabilities: Vec<Capability>,
    /// In the order of [`Entry::ALL`].
    pub entries: [Id; 4],
}

impl Entry {
    pub const ALL: [Self; 4] = [Self::Body, Self::Authorize, Self::Preview, Self::Check];
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn find(graph: &Graph) -> Result<Vec<Tool>> {
    let marks = graph.nodes.iter().filter(|node| node.symbol.contains(SYMBOL));
    let tools = marks.map(|mark| {
        Tool::read(graph, mark.name().krate.as_deref(), &mark.edges).context(
            "a tool's mark cannot be read; use one version of guarded-tools and cargo-guarded-tools",
        )
    });
    tools.collect()
}

/// The labels in a library that has not been linked yet.
pub fn labels_in(bytes: &[u8]) -> impl Iterator<Item = Label> {
    let starts = memchr::memmem::find_iter(bytes, LABEL);
    starts.filter_map(|start| Label::read(&bytes[start..]))
}

impl Tool {
    fn read(graph: &Graph, krate: Option<&str>, fields: &[Id]) -> Result<Self> {
        let (Some(krate), &[label, body, authorize, preview, check]) = (krate, fields) else {
            bail!("it does not have five fields and a v0 symbol");
        };
        let Place::Data(bytes) = graph.nodes[label].place else { bail!("it has no label") };
        let label = Label::read(bytes).context("its label has another format")?;
        let [_, mut list] = name::arguments(&graph.name(body).full)[..] else {
            bail!("it does not name the tool's capabilities");
        };
        // A method's list starts with its toolset, which is no capability.
        if let [_, _, _, rest] = name::arguments(list)[..] {
            list = rest;
        }
        let mut capabilities = Vec::new();
        while let [first, rest] = name::arguments(list)[..] {
            capabilities.push(Capability::new(first));
            list = rest;
        }
        let entries = [body, authorize, preview, check];
        Ok(Self { label, krate: krate.to_owned(), capabilities, entries })
    }
}

impl Label {
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut fields = bytes.strip_prefix(LABEL.as_bytes())?.split(|byte| *byte == 0);
        let mut next = || str::from_utf8(fields.next()?).ok();
        let (name, ambient, toolset, shared) = (next()?, next()?, next()?, next()?);
        let toolset = Toolset { name: toolset.to_owned(), ambient: kinds(shared)? };
        Some(Self {
            name: name.to_owned(),
            ambient: &kinds(ambient)? - &toolset.ambient,
            toolset: Some(toolset).filter(|toolset| !toolset.name.is_empty()),
            file: next()?.to_owned(),
            line: next()?.parse().ok()?,
        })
    }

    /// Whether the tool or its toolset declares `kind`.
    pub fn declares(&self, kind: Kind) -> bool {
        self.ambient.contains(&kind) || self.toolset.iter().any(|set| set.ambient.contains(&kind))
    }
}

fn kinds(list: &str) -> Option<Kinds> {
    let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
    words.map(|word| Kind::ALL.into_iter().find(|kind| kind.as_str() == word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_found_among_other_bytes() {
        let label = ["refund", "files, process", "Billing", "network", "src/a.rs", "31", ""];
        let bytes = format!("before{LABEL}{}after{LABEL}cut off", label.join("\0"));
        let [label] = &labels_in(bytes.as_bytes()).collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((&*label.name, &*label.file, label.line), ("refund", "src/a.rs", 31));
        assert_eq!(Kind::ALL.map(|kind| label.declares(kind)), [true, true, true, false]);
    }

    #[test]
    fn a_mark_of_another_form_is_an_error() {
        let graph = Graph::written(&["app::__GUARDED_TOOLS_MARK -> app::other"]);
        assert!(find(&graph).is_err());
    }
}
