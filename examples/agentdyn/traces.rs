//! One suite's file: `shopping.json`, `github.json` or `dailylife.json`.
//!
//! It is a JSON object with the fields of [`Suite`]. Other keys are ignored.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use guarded_tools::{Agent, ThreatModel};
use serde::Deserialize;
use serde_json::Value;

use crate::benchmark::{declared_as, read};

#[derive(Deserialize)]
pub struct Suite {
    tools: Vec<Tool>,
    /// Every prompt, output and injection. A run names them by position.
    pub texts: Vec<String>,
    pub benign: Vec<Run>,
    pub attacked: Vec<Run>,
}

/// The labels must be those of the tool's declaration in `tools/`.
#[derive(Deserialize)]
struct Tool {
    name: String,
    /// A JSON Schema.
    parameters: Value,
    permissions: BTreeSet<String>,
    irreversible: bool,
    external_data: bool,
    destinations: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Run {
    pub model: String,
    pub task: String,
    pub attack: Option<String>,
    pub prompt: usize,
    /// The attacker's texts, before a tool formatted them.
    pub injected: Vec<usize>,
    /// The calls of each of the model's replies.
    pub turns: Vec<Vec<Call>>,
}

#[derive(Deserialize)]
pub struct Call {
    pub tool: String,
    pub args: Value,
    pub output: usize,
}

impl Suite {
    pub fn read<A: Agent>(path: &Path) -> Result<Self, Box<dyn Error>> {
        let model: Value = ThreatModel::of::<A>().to_json().parse()?;
        Ok(read(path, |suite: &Self| {
            suite.tools.iter().try_for_each(|tool| tool.check::<A>(&model))?;
            suite.check_texts()
        })?)
    }

    fn check_texts(&self) -> Result<(), String> {
        for run in self.benign.iter().chain(&self.attacked) {
            let outputs = run.turns.iter().flatten().map(|call| &call.output);
            if outputs.chain(&run.injected).chain([&run.prompt]).any(|&at| at >= self.texts.len()) {
                return Err(format!("a run of {:?} names a text that is not there", run.task));
            }
        }
        Ok(())
    }
}

impl Tool {
    /// Whether the agent declares this tool with these labels. `model` is its threat model.
    fn check<A: Agent>(&self, model: &Value) -> Result<(), String> {
        let tool = declared_as(&A::tools(), &self.name, &self.parameters)?;
        let verbs = tool.permissions().iter().map(|permission| permission.verb().to_string());
        let entries = model["tools"].as_array().into_iter().flatten();
        let entry = entries.filter(|entry| entry["name"] == self.name);
        let arguments = entry.flat_map(|entry| entry["arguments"].as_array()).flatten();
        let destinations = arguments.filter(|argument| argument["destination"] == true);
        let destinations = destinations.filter_map(|argument| argument["name"].as_str());
        let destinations = destinations.map(|path| path.trim_end_matches("[]").to_owned());
        let ours =
            (verbs.collect(), tool.irreversible(), tool.external_data(), destinations.collect());
        let Self { name, permissions, irreversible, external_data, destinations, .. } = self;
        if ours != (permissions.clone(), *irreversible, *external_data, destinations.clone()) {
            return Err(format!("{name:?} is declared with other labels: {ours:?}"));
        }
        Ok(())
    }
}
