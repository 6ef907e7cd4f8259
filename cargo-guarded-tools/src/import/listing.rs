//! The tools that a server lists, and the file that keeps them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use guarded_tools::__private::MAX_LISTING_BYTES;
use guarded_tools::reveal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_TOOLS: usize = 2000;

pub struct Listing {
    pub tools: Vec<Listed>,
}

/// What is kept of a tool. Icons and metadata neither shape the module nor count as a change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a tool")]
pub struct Listed {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub input_schema: serde_json::Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<Value>,
    #[serde(default)]
    pub annotations: Option<Hints>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a tool's annotations")]
pub struct Hints {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotent_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open_world_hint: Option<bool>,
}

impl Listing {
    pub fn new(entries: Vec<Value>) -> Result<Self> {
        ensure!(entries.len() <= MAX_TOOLS, "the listing has more than {MAX_TOOLS} tools");
        let mut tools = Vec::new();
        let mut names = BTreeSet::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut tool = match Listed::deserialize(entry) {
                Ok(tool) => tool,
                Err(error) => bail!("tool {} is not valid: {}", index + 1, quoted(error)),
            };
            ensure!(names.insert(tool.name.clone()), "two tools are named {}", quoted(&tool.name));
            tool.annotations.get_or_insert_default();
            tools.push(tool);
        }
        Ok(Self { tools })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let listing = read(path).and_then(|text| Self::new(entries(serde_json::from_str(&text)?)?));
        listing.with_context(|| format!("cannot read the listing in {}", path.display()))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let text = format!("{:#}\n", json!({ "tools": self.tools }));
        let limit = MAX_LISTING_BYTES >> 20;
        ensure!(text.len() <= MAX_LISTING_BYTES, "the saved listing would be over {limit} MiB");
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The tools that `only` names, or all if it names none, in the server's order.
    pub fn select(&self, only: &[String]) -> Result<Vec<&Listed>> {
        ensure!(!self.tools.is_empty(), "the server lists no tools");
        let is_listed = |name: &str| self.tools.iter().any(|tool| tool.name == name.trim());
        if let Some(unknown) = only.iter().find(|name| !is_listed(name)) {
            let names: Vec<_> = self.tools.iter().map(|tool| quoted(&tool.name)).collect();
            bail!("the listing has no tool {}; it has {}", quoted(unknown), names.join(", "));
        }
        Ok(self.among(only).collect())
    }

    pub fn among<'a>(&'a self, only: &[String]) -> impl Iterator<Item = &'a Listed> {
        let is_named = |tool: &Listed| only.iter().any(|name| tool.name == name.trim());
        self.tools.iter().filter(move |tool| only.is_empty() || is_named(tool))
    }
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_LISTING_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_LISTING_BYTES, "it is larger than {} MiB", MAX_LISTING_BYTES >> 20);
    Ok(String::from_utf8(bytes)?.trim_start_matches('\u{feff}').to_owned())
}

fn entries(mut saved: Value) -> Result<Vec<Value>> {
    if let Some(error) = saved.get("error").filter(|error| !error.is_null()) {
        bail!("it is an error reply: {}", quoted(error));
    }
    let mut result = saved.get_mut("result").map(Value::take).unwrap_or(saved);
    let has_more = result["nextCursor"].as_str().is_some_and(|cursor| !cursor.is_empty());
    ensure!(!has_more, "it has a `nextCursor`, so it is only one page; ask the server itself");
    match result.get_mut("tools").map(Value::take).unwrap_or(result) {
        Value::Array(entries) => Ok(entries),
        _ => bail!("expected the result of `tools/list`, its JSON-RPC reply or an array of tools"),
    }
}

/// A server's text, for a message on a terminal.
pub fn quoted(text: impl ToString) -> String {
    let text: String = text.to_string().chars().take(200).collect();
    format!("`{}`", reveal(&text))
}
