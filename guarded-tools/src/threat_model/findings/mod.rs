//! Excess privilege.
//!
//! Committed files hold each finding's rule, tool and subject. So a rule's id always stands for the
//! same test: a rule that is to find more, or less, gets a new id. Severity and wording may change.

mod agent;
pub(super) mod guess;
mod tool;

use serde::{Deserialize, Serialize};

use super::facts::{AgentFacts, Names, ToolFacts};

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

type Rule = fn(&AgentFacts, &[ToolFacts], &mut Report);

/// Within a severity, findings come in this order.
const RULES: &[(&str, Rule)] = &[
    ("waived_execute", tool::waived_execute),
    ("waived_destination", tool::waived_destination),
    ("unmarked_destination", tool::unmarked_destination),
    ("sink_without_authorize", tool::sink_without_authorize),
    ("unmarked_source", tool::unmarked_source),
    ("reads_and_destroys", tool::reads_and_destroys),
    ("exceeds_capabilities", tool::exceeds_capabilities),
    ("unused_capability", agent::unused_capability),
    ("unused_grant", agent::unused_grant),
    ("wide_grant", agent::wide_grant),
    ("unbounded_argument", tool::unbounded_argument),
];

/// Worst first.
pub fn of(agent: &AgentFacts, tools: &[ToolFacts]) -> Vec<Finding> {
    let mut report = Report { rule: "", findings: Vec::new() };
    for (id, rule) in RULES {
        report.rule = id;
        rule(agent, tools, &mut report);
    }
    report.findings.sort_by_key(|finding| finding.severity);
    report.findings
}

pub fn rules() -> Names {
    RULES.iter().map(|(id, _)| (*id).to_owned()).collect()
}

struct Report {
    rule: &'static str,
    findings: Vec<Finding>,
}

impl Report {
    fn add(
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
    pub fn as_str(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}
