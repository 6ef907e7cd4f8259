//! An agent's declarations, laid out for a security review.
//!
//! `facts` copies the declarations into plain data, which is also the stored JSON. All else is
//! derived from that data alone, so a committed file and today's agent compare like for like.

mod arguments;
mod chains;
mod check;
mod facts;
mod findings;
mod markdown;
mod words;

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::chains::Chain;
use self::facts::{AgentFacts, ToolFacts};
use self::findings::Finding;
#[cfg(feature = "mcp-client")]
pub use self::findings::guess::looks_like_destination;
use crate::Agent;

/// How both kinds of file say what they are.
const FORMAT: &str = "guarded-tools threat model";
const VERSION: u64 = 1;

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
    agent: AgentFacts,
    tools: Vec<ToolFacts>,
    chains: Vec<Chain>,
    findings: Vec<Finding>,
    /// The rules that were applied. A rule from a later release does not fail an older file.
    rules: BTreeSet<String>,
}

impl ThreatModel {
    /// The threat model of agent `A`.
    pub fn of<A: Agent>() -> Self {
        let (agent, tools) = facts::of::<A>();
        Self(Document::new(agent, tools))
    }

    /// A report for a reviewer who need not know Rust, in GitHub's Markdown with a Mermaid diagram.
    pub fn to_markdown(&self) -> String {
        markdown::render(&self.0)
    }

    /// The same as JSON, with `format`, `version`, `agent`, `tools`, `chains`, `findings` and `rules`.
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
    fn new(agent: AgentFacts, mut tools: Vec<ToolFacts>) -> Self {
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            format: FORMAT,
            version: VERSION,
            chains: chains::of(&agent, &tools),
            findings: findings::of(&agent, &tools),
            rules: findings::rules(),
            agent,
            tools,
        }
    }
}

#[cfg(test)]
mod tests;
