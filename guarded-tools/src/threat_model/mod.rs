//! An agent's declarations, laid out for a security review.
//!
//! `read` copies the declarations into `facts`, which are also the stored JSON. All else is
//! derived from those alone, so a committed file and today's agent compare like for like.

mod arguments;
mod chains;
mod check;
mod document;
mod facts;
mod findings;
mod markdown;
mod read;
mod words;

use std::path::Path;

use self::document::Document;
#[cfg(feature = "mcp-client")]
pub use self::findings::guess::looks_like_destination;
use crate::Agent;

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
        self.0.to_json()
    }

    /// Checks, in a test, that the committed `.json` or `.md` file at `path` is up to date.
    ///
    /// With `GUARDED_TOOLS=overwrite` in the environment it writes the file instead, unless `CI`
    /// is set. Under `cargo test`, a relative path starts at the package's folder.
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
    /// If the declarations have changed, or this release draws other conclusions from them: for
    /// JSON the message says how, widenings first, and for Markdown it shows a diff. Line ends and
    /// the layout of JSON are no difference.
    ///
    /// Also if the file is missing or damaged, unless it is to be overwritten. A file in a newer
    /// format, or one that is no threat model, always panics and is never overwritten. So does
    /// `GUARDED_TOOLS=overwrite` where `CI` is set.
    #[track_caller]
    pub fn assert_matches(&self, path: impl AsRef<Path>) {
        if let Err(message) = check::file(&self.0, path.as_ref()) {
            panic!("{message}");
        }
    }
}

#[cfg(test)]
mod tests;
