//! An agent's declarations, laid out for a security review.
//!
//! `read` copies the declarations into `facts`, which are also the stored JSON. All else is
//! derived from those alone, so a committed file and today's agent compare like for like.

mod arguments;
mod chains;
mod check;
mod facts;
mod findings;
mod markdown;
mod read;
mod words;

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::chains::Chain;
use self::facts::{AgentFacts, SubAgent, ToolFacts};
use self::findings::Finding;
#[cfg(feature = "mcp-client")]
pub use self::findings::guess::looks_like_destination;
use crate::Agent;

/// How both kinds of file say what they are.
const FORMAT: &str = "guarded-tools threat model";
/// It rises when a key goes or changes its meaning, so that a program that reads the JSON breaks.
const VERSION: u64 = 1;
/// It rises when keys are added, or when the same declarations give other chains or findings.
const REVISION: u64 = 2;
/// The revision of a file that names none.
const FIRST_REVISION: u64 = 1;

/// What an agent can do, how external data could steer it, and where it has more privilege than
/// it needs.
///
/// It is made from the declarations alone: no agent is built and no tool runs. Commit it, and let
/// [`assert_matches`](Self::assert_matches) bring every change of privilege into code review.
///
/// ```
/// use guarded_tools::{ThreatModel, agent, tool};
///
/// /// Fetch a web page.
/// #[tool(permissions = "read:web", irreversible = false, external_data = true)]
/// fn fetch(#[arg(max_len = 200)] url: String) -> String {
///     format!("the page at {url}")
/// }
///
/// #[agent(permissions = "read:web", external_data = true, tools(fetch))]
/// struct Researcher;
///
/// let report = ThreatModel::of::<Researcher>().to_markdown();
/// assert!(report.contains("`url` looks like a URL or a recipient, but is no `destination`"));
/// ```
#[derive(Clone, Debug)]
pub struct ThreatModel(Document);

/// The JSON file. It never passes through `Value`, whose key order and numbers depend on features.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Document {
    #[serde(skip_deserializing)]
    format: &'static str,
    version: u64,
    #[serde(default = "first_revision")]
    revision: u64,
    agent: AgentFacts,
    tools: Vec<ToolFacts>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sub_agents: Vec<SubAgent>,
    chains: Vec<Chain>,
    findings: Vec<Finding>,
    /// The rules that were applied. A rule from a later release does not fail an older file.
    rules: BTreeSet<String>,
}

impl ThreatModel {
    /// The threat model of agent `A`.
    pub fn of<A: Agent>() -> Self {
        Self(read::declarations::<A>())
    }

    /// A report for a reviewer who need not know Rust, in GitHub's Markdown with a Mermaid diagram.
    pub fn to_markdown(&self) -> String {
        markdown::render(&self.0)
    }

    /// The same as JSON, with `format`, `version`, `revision`, `agent`, `tools`, `chains`,
    /// `findings` and `rules`, and with `sub_agents` if there are any.
    ///
    /// The same declarations always give the same text.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("plain data serializes") + "\n"
    }

    /// Checks, in a test, that the committed `.json` or `.md` file at `path` is up to date.
    ///
    /// With `GUARDED_TOOLS=overwrite` in the environment it writes the file instead. Under
    /// `cargo test`, a relative path starts at the package's folder.
    ///
    /// ```no_run
    /// # use guarded_tools::{ThreatModel, agent, tool};
    /// # #[tool(permissions = "none", irreversible = false, external_data = false)]
    /// # fn ping() {}
    /// # #[agent(permissions = "none", tools(ping))]
    /// # struct Support;
    /// ThreatModel::of::<Support>().assert_matches("threat-model.json");
    /// ```
    ///
    /// # Panics
    ///
    /// If the declarations have changed: for JSON the message says how, widenings first, and for
    /// Markdown it shows a diff. Line ends, the layout of JSON and the wording of another release
    /// of this library are no difference.
    ///
    /// Also if the file is missing or damaged, unless it is to be overwritten. A file in a newer
    /// format, or one that is no threat model, always panics and is never overwritten.
    #[track_caller]
    pub fn assert_matches(&self, path: impl AsRef<Path>) {
        if let Err(message) = check::file(self, path.as_ref()) {
            panic!("{message}");
        }
    }
}

impl Document {
    fn new(agent: AgentFacts, mut tools: Vec<ToolFacts>, mut sub_agents: Vec<SubAgent>) -> Self {
        sub_agents.sort_by(|a, b| a.agent.name.cmp(&b.agent.name));
        for tools in sub_agents.iter_mut().map(|child| &mut child.tools).chain([&mut tools]) {
            tools.sort_by(|a, b| a.name.cmp(&b.name));
        }
        let mut model = Self {
            format: FORMAT,
            version: VERSION,
            revision: REVISION,
            agent,
            tools,
            sub_agents,
            chains: Vec::new(),
            findings: Vec::new(),
            rules: findings::rules(),
        };
        model.chains = chains::of(&model, REVISION);
        model.findings = findings::of(&model);
        model
    }

    /// The agent's tools and then those of its sub-agents, each with the agent that lists it.
    fn listed_tools(&self) -> impl Iterator<Item = (&AgentFacts, &ToolFacts)> {
        let children = self.sub_agents.iter().map(|child| (&child.agent, &child.tools));
        let agents = [(&self.agent, &self.tools)].into_iter().chain(children);
        agents.flat_map(|(agent, tools)| tools.iter().map(move |tool| (agent, tool)))
    }

    fn all_tools(&self) -> impl Iterator<Item = &ToolFacts> {
        self.listed_tools().map(|(_, tool)| tool)
    }

    fn names_of(&self, test: impl Fn(&ToolFacts) -> bool) -> Vec<&String> {
        self.all_tools().filter(|tool| test(tool)).map(|tool| &tool.name).collect()
    }
}

fn first_revision() -> u64 {
    FIRST_REVISION
}

#[cfg(test)]
mod tests;
