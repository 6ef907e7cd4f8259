//! Finds the arguments that a condition names.

use super::permit::names;
use crate::ToolInfo;
use crate::input::{self, Argument, ArgumentKind};

/// A tool's leaf arguments.
pub(crate) struct Leaves {
    tool: ToolInfo,
    pub(super) all: Vec<Argument>,
}

impl Leaves {
    pub fn of(tool: ToolInfo) -> Self {
        Self { tool, all: input::arguments(tool.decl.input) }
    }

    /// The leaf of this name, for a condition on its value.
    pub fn one(&self, name: &str) -> Result<&Argument, String> {
        match self.all.iter().find(|leaf| names(name, &leaf.path)) {
            Some(Argument { path, kind: ArgumentKind::Open, .. }) => {
                Err(format!("`{path}` is open, so it takes only `any` or `absent`"))
            }
            Some(leaf) => Ok(leaf),
            None => Err(format!("name one of the argument's parts: {}", list(self.within(name)?))),
        }
    }

    /// The leaf of this name, or all the leaves of the object or enum of this name.
    pub(super) fn within(&self, name: &str) -> Result<Vec<&Argument>, String> {
        let is_within = |leaf: &&Argument| input::is_within(&leaf.path, name);
        let found: Vec<_> = self.all.iter().filter(is_within).collect();
        let tool = self.tool.name();
        match (found.is_empty(), self.all.is_empty()) {
            (false, _) => Ok(found),
            (true, true) => Err(format!("`{tool}` has no arguments")),
            (true, false) => Err(format!("`{tool}` has only the arguments {}", list(&self.all))),
        }
    }
}

pub(super) fn list<'a>(leaves: impl IntoIterator<Item = &'a Argument>) -> String {
    leaves.into_iter().map(|leaf| format!("`{}`", leaf.path)).collect::<Vec<_>>().join(", ")
}
