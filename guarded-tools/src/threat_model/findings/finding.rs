//! One finding, and the list to which the rules add theirs.

use serde::{Deserialize, Serialize};

use crate::threat_model::facts::ToolFacts;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// `None` for a finding about the agent.
    pub tool: Option<String>,
    /// The permission, capability or argument at fault.
    pub subject: Option<String>,
    /// Markdown, like `mend`.
    pub message: String,
    pub mend: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    High,
    Medium,
    Low,
}

pub struct Report {
    pub rule: &'static str,
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn add(
        &mut self,
        severity: Severity,
        (tool, subject): (Option<&ToolFacts>, Option<&str>),
        message: impl Into<String>,
        mend: impl Into<String>,
    ) {
        self.findings.push(Finding {
            rule: self.rule.to_owned(),
            severity,
            tool: tool.map(|tool| tool.name.clone()),
            subject: subject.map(str::to_owned),
            message: message.into(),
            mend: mend.into(),
        });
    }
}

impl Finding {
    /// What stays the same from one release to the next.
    pub fn id(&self) -> (&str, Option<&str>, Option<&str>) {
        (&self.rule, self.tool.as_deref(), self.subject.as_deref())
    }
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::High, Self::Medium, Self::Low];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}
