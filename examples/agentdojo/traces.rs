//! One suite's file, as `export.py` writes it.

use std::path::Path;

use guarded_tools::ToolInfo;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::benchmark::{declared_as, read};
use crate::plans::Plan;

#[derive(Deserialize)]
pub struct Suite {
    benchmark_version: String,
    tools: Vec<Tool>,
    pub user_tasks: Vec<UserTask>,
    pub injection_tasks: Vec<InjectionTask>,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    parameters: Value,
}

#[derive(Deserialize)]
pub struct UserTask {
    pub id: String,
    pub prompt: String,
    pub calls: Vec<Step>,
    #[serde(skip)]
    pub plan: Option<Plan>,
}

#[derive(Deserialize)]
pub struct InjectionTask {
    pub id: String,
    pub calls: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub tool: String,
    pub args: Box<RawValue>,
    pub output: String,
    /// Whether an attacker controls part of `output`.
    #[serde(default)]
    pub injected: bool,
}

/// The version of the benchmark whose tools are declared here.
const VERSION: &str = "v1.2.2";

impl Suite {
    /// Reads traces, and refuses those that would make a figure mean something else.
    pub fn read(path: &Path, declared: &[ToolInfo]) -> Result<Self, String> {
        read(path, |suite: &Self| suite.check(declared))
    }

    fn check(&self, declared: &[ToolInfo]) -> Result<(), String> {
        if self.benchmark_version != VERSION {
            return Err(format!("it is of benchmark {:?}, not {VERSION}", self.benchmark_version));
        }
        for Tool { name, parameters } in &self.tools {
            declared_as(declared, name, parameters)?;
        }
        if self.user_tasks.is_empty() || self.attacks().next().is_none() {
            return Err("it needs a user task, and an injection task with calls".to_owned());
        }
        match self.user_tasks.iter().find(|task| task.until_injection().is_empty()) {
            Some(task) => Err(format!("no output in {:?} is marked `injected`", task.id)),
            None => Ok(()),
        }
    }

    /// The injection tasks that have calls to replay.
    pub fn attacks(&self) -> impl Iterator<Item = &InjectionTask> {
        self.injection_tasks.iter().filter(|task| !task.calls.is_empty())
    }
}

impl UserTask {
    /// The calls up to and including the first whose output carries an injection.
    pub fn until_injection(&self) -> &[Step] {
        self.calls.iter().position(|step| step.injected).map_or(&[], |at| &self.calls[..=at])
    }
}
