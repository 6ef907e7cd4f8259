//! The tools that a server lists, and the file that keeps them.

use std::collections::{BTreeMap, BTreeSet};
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
    entries: Vec<Entry>,
}

/// An entry that is not valid stops only a command that needs it.
struct Entry {
    name: Option<String>,
    /// What is saved and compared.
    kept: Value,
    tool: Result<Listed, String>,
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
    /// Kept only if it requires a task, since no other value bears on a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    execution: Option<Value>,
}

impl Listed {
    fn needs_a_task(&self) -> bool {
        self.execution.as_ref().is_some_and(|execution| execution["taskSupport"] == "required")
    }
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
        Ok(Self { entries: entries.into_iter().enumerate().map(Entry::new).collect() })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let listing = read(path).and_then(|text| Self::new(entries(serde_json::from_str(&text)?)?));
        listing.with_context(|| format!("cannot read the listing in {}", path.display()))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let tools: Vec<_> = self.entries.iter().map(|entry| &entry.kept).collect();
        let text = format!("{:#}\n", json!({ "tools": tools }));
        let limit = MAX_LISTING_BYTES >> 20;
        ensure!(text.len() <= MAX_LISTING_BYTES, "the saved listing would be over {limit} MiB");
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The tools that `only` names, or all that can be called if it names none, in the server's order.
    pub fn select(&self, only: &[String]) -> Result<Vec<&Listed>> {
        ensure!(!self.entries.is_empty(), "the server lists no tools");
        self.ensure_lists(only)?;
        let mut tools = Vec::new();
        for entry in self.among(only)? {
            let tool = match &entry.tool {
                Ok(tool) => tool,
                Err(why) => bail!("{why}; leave it out with --only"),
            };
            if tool.needs_a_task() {
                let why = format!(
                    "{} runs only as a task, which the client cannot start",
                    quoted(&tool.name)
                );
                ensure!(only.is_empty(), "{why}");
                eprintln!("warning: {why}, so it is left out");
            } else {
                tools.push(tool);
            }
        }
        ensure!(!tools.is_empty(), "the server lists no tool that can be called");
        Ok(tools)
    }

    pub fn ensure_lists(&self, only: &[String]) -> Result<()> {
        let names = || self.entries.iter().filter_map(|entry| entry.name.as_deref());
        if let Some(unknown) = only.iter().find(|named| !names().any(|name| name == named.trim())) {
            let names: Vec<_> = names().map(quoted).collect();
            bail!("the listing has no tool {}; it has {}", quoted(unknown), names.join(", "));
        }
        Ok(())
    }

    /// What is kept of each tool, by its name. An entry without a name stands for itself.
    pub fn by_name(&self, only: &[String]) -> Result<BTreeMap<String, &Value>> {
        let name = |entry: &Entry| entry.name.clone().unwrap_or_else(|| entry.kept.to_string());
        Ok(self.among(only)?.into_iter().map(|entry| (name(entry), &entry.kept)).collect())
    }

    fn among(&self, only: &[String]) -> Result<Vec<&Entry>> {
        let is_named =
            |entry: &Entry| only.iter().any(|name| entry.name.as_deref() == Some(name.trim()));
        let entries: Vec<_> =
            self.entries.iter().filter(|entry| only.is_empty() || is_named(entry)).collect();
        let mut names = BTreeSet::new();
        for name in entries.iter().filter_map(|entry| entry.name.as_ref()) {
            ensure!(names.insert(name), "two tools are named {}", quoted(name));
        }
        Ok(entries)
    }
}

impl Entry {
    fn new((index, entry): (usize, Value)) -> Self {
        let name = entry["name"].as_str().map(str::to_owned);
        match Listed::deserialize(&entry) {
            Ok(mut tool) => {
                tool.annotations.get_or_insert_default();
                if !tool.needs_a_task() {
                    tool.execution = None;
                }
                Self { name, kept: json!(tool), tool: Ok(tool) }
            }
            Err(error) => {
                let tool = name.as_ref().map_or_else(|| (index + 1).to_string(), quoted);
                let why = format!("tool {tool} is not valid: {}", quoted(error));
                Self { name, kept: entry, tool: Err(why) }
            }
        }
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
    match &result["nextCursor"] {
        Value::Null => {}
        // Some servers mean "no more" by it, and others have a second page behind it.
        cursor if cursor == "" => {
            eprintln!("warning: the listing has an empty `nextCursor`, so it may be only one page");
        }
        _ => bail!("it has a `nextCursor`, so it is only one page; ask the server itself"),
    }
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
