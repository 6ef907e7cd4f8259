//! Excess privilege.
//!
//! Committed files hold each finding's rule, tool and subject. So a rule that is to find more in the
//! same declarations gets a new id, and one that is to find less needs a new revision of the format.
//! Severity and wording may change.

mod agent;
pub(super) mod guess;
mod tool;
mod unasked;

use serde::{Deserialize, Serialize};

use super::Document;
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

type Test = fn(&AgentFacts, &[ToolFacts], &mut Report);

struct Rule {
    id: &'static str,
    test: Test,
    /// A rule about tools also sees those of sub-agents. What a sub-agent holds and is granted is for
    /// its own threat model.
    sees_sub_agents: bool,
    /// One sentence for all of the rule's findings.
    gist: &'static str,
}

const fn of_agent(id: &'static str, test: Test, gist: &'static str) -> Rule {
    Rule { id, test, sees_sub_agents: false, gist }
}

const fn of_tools(id: &'static str, test: Test, gist: &'static str) -> Rule {
    Rule { id, test, sees_sub_agents: true, gist }
}

/// Within a severity, findings come in this order.
const RULES: &[Rule] = &[
    of_tools(
        "waived_execute",
        unasked::waived_execute,
        "A waiver lets external data choose what is executed.",
    ),
    of_tools(
        "waived_write_then_execute",
        unasked::waived_write_then_execute,
        "An approved command can run what was written with no approval.",
    ),
    of_tools(
        "waived_destination",
        unasked::waived_destination,
        "A waiver lets external data choose a destination.",
    ),
    of_tools(
        "unmarked_destination",
        unasked::unmarked_destination,
        "An argument looks like a URL or a recipient, but is no `destination`.",
    ),
    of_tools(
        "sink_without_authorize",
        tool::sink_without_authorize,
        "A sink can reach any user's data, and has no `authorize` check.",
    ),
    of_tools(
        "unguarded_way_out",
        unasked::unguarded_way_out,
        "Arguments can leave this program through a tool that never asks.",
    ),
    of_tools(
        "open_argument",
        tool::open_argument,
        "An `open` argument takes keys that nobody declared, and can hide a destination.",
    ),
    of_tools(
        "unmarked_source",
        tool::unmarked_source,
        "A tool's output is trusted, but it reads where the model can write.",
    ),
    of_tools("reads_and_destroys", tool::reads_and_destroys, "One tool both reads and destroys."),
    of_agent(
        "exceeds_capabilities",
        tool::exceeds_capabilities,
        "A tool declares more than its capabilities need.",
    ),
    of_agent(
        "unused_capability",
        agent::unused_capability,
        "The agent holds a capability that no tool takes.",
    ),
    of_agent("unused_grant", agent::unused_grant, "The agent is granted what no tool uses."),
    of_agent(
        "wide_grant",
        agent::wide_grant,
        "The agent's grant is wider than what its tools use.",
    ),
    of_tools("unbounded_argument", tool::unbounded_argument, "An argument can be of any length."),
];

/// Worst first.
pub(super) fn of(model: &Document) -> Vec<Finding> {
    let all_tools: Vec<_> = model.all_tools().cloned().collect();
    let mut report = Report { rule: "", findings: Vec::new() };
    for rule in RULES {
        report.rule = rule.id;
        let tools = if rule.sees_sub_agents { &all_tools } else { &model.tools };
        (rule.test)(&model.agent, tools, &mut report);
    }
    report.findings.sort_by_key(|finding| finding.severity);
    report.findings
}

pub fn rules() -> Names {
    RULES.iter().map(|rule| rule.id.to_owned()).collect()
}

/// What one rule found.
pub struct Group<'a> {
    pub gist: &'static str,
    /// That of the worst finding.
    pub severity: Severity,
    pub findings: Vec<&'a Finding>,
}

/// Each rule that found anything, worst first.
pub fn by_rule(findings: &[Finding]) -> Vec<Group<'_>> {
    let groups = RULES.iter().filter_map(|rule| {
        let findings: Vec<_> = findings.iter().filter(|found| found.rule == rule.id).collect();
        let severity = findings.iter().map(|found| found.severity).min()?;
        Some(Group { gist: rule.gist, severity, findings })
    });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| group.severity);
    groups
}

impl Group<'_> {
    /// The message that the findings share, or else the rule's gist.
    pub fn sentence(&self) -> &str {
        match self.findings.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other.message == first.message) => {
                &first.message
            }
            _ => self.gist,
        }
    }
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
    pub const ALL: [Self; 3] = [Self::High, Self::Medium, Self::Low];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}
