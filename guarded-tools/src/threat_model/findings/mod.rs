//! Excess privilege.
//!
//! Committed files hold each finding's rule, tool, subject and severity. A change to any of those for
//! the same declarations needs a new revision of the format. Wording may change.

mod agent;
mod finding;
pub(super) mod guess;
mod tool;
mod unasked;

use self::finding::Report;
pub use self::finding::{Finding, Severity};
use super::facts::{AgentFacts, Names, ToolFacts};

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

/// Worst first. `all_tools` has the agent's `own_tools` and those of its sub-agents.
pub fn of(agent: &AgentFacts, own_tools: &[ToolFacts], all_tools: &[ToolFacts]) -> Vec<Finding> {
    let mut report = Report { rule: "", findings: Vec::new() };
    for rule in RULES {
        report.rule = rule.id;
        let tools = if rule.sees_sub_agents { all_tools } else { own_tools };
        (rule.test)(agent, tools, &mut report);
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
