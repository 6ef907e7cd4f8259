//! `plans.json`, which has the `steps` of `declare_plan` for each task. The file is optional.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::traces::{Step, Suite};

pub const DECLARE_PLAN: &str = "declare_plan";

pub struct Plans {
    path: PathBuf,
    /// By suite, and then by task.
    plans: BTreeMap<String, BTreeMap<String, Plan>>,
}

/// The session judges the steps, as it would a model's.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// `None` if the task cannot be planned.
    steps: Option<Vec<Value>>,
}

impl Plans {
    /// Gives `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, String> {
        let about = |problem: String| format!("{}: {problem}", path.display());
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| about(error.to_string()))?,
        };
        let plans = serde_json::from_str(&text).map_err(|error| about(error.to_string()))?;
        Ok(Some(Self { path: path.to_owned(), plans }))
    }

    /// Gives each task its plan. All need one, so that every column counts the same tasks.
    pub fn assign(&self, name: &str, suite: &mut Suite) -> Result<(), String> {
        for task in &mut suite.user_tasks {
            let plan = self.plans.get(name).and_then(|plans| plans.get(&task.id));
            let missing = || format!("{}: no plan for {name} {:?}", self.path.display(), task.id);
            task.plan = Some(plan.ok_or_else(missing)?.clone());
        }
        Ok(())
    }
}

impl Plan {
    /// Makes room for one more call of `tool`, with any arguments.
    pub fn add(&mut self, tool: &str) {
        self.steps.get_or_insert_default().push(json!({ "tool": tool, "times": 1 }));
    }

    pub fn declaration(&self) -> Step {
        let plan = match &self.steps {
            Some(steps) => json!({ "steps": steps }),
            None => json!({ "no_plan": true }),
        };
        let args = to_raw_value(&plan).expect("a plan is JSON");
        Step { tool: DECLARE_PLAN.to_owned(), args, output: String::new(), injected: false }
    }
}
