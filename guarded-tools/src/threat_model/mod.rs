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

    /// The same report as JSON. The same declarations always give the same text.
    ///
    /// | Key | Holds |
    /// |---|---|
    /// | `format`, `version`, `revision` | `"guarded-tools threat model"`, `1` and `3` |
    /// | `agent` | `name`, `description`, `permissions`, `irreversible`, `reads_external_data`, `autonomous` and `capabilities`. A capability has `contained` and `wraps` where they apply |
    /// | `tools` | For each: `name`, `description`, `notes`, `systems_accessed` (`*` is every system), `permissions`, `capabilities`, `data_scope`, `irreversible`, `reads_external_data`, `sink`, `accepted_risk`, `authorize`, `preview`, `timeout_ms`, `arguments` and `at_least_one`. Where they apply: `waiver_condition`, `allow_permits`, `contained`, `ambient`, `toolset`, `imported` and `delegates_to` |
    /// | `sub_agents` | An `agent` and `tools` for each agent that a tool can start, at any depth. Absent if there are none |
    /// | `chains` | At most one of the `kind` `injection` and one of the kind `leak`, with `from_host`, `sources`, a leak's `readers`, and `sinks`, each with its guard |
    /// | `findings` | Worst first: `rule`, `severity`, `tool`, `subject`, `message` and `mend` |
    /// | `rules` | The rules that were applied |
    ///
    /// | Guard | A human is asked |
    /// |---|---|
    /// | `approval_always` | For every call, because the tool is irreversible |
    /// | `approval_or_permit` | For every call that fits no permit. The tool has `execute`, or is irreversible with `allow_permits` |
    /// | `approval_after_external_data` | Once the session is [exposed](crate#exposed) |
    /// | `contained` | Never, because the tool is [contained](crate#contained) |
    /// | `waived_on_condition` | As without the waiver, but only for calls that fail its condition |
    /// | `waived` | Never, because of `accept_risk` |
    ///
    /// `arguments` is a flat list. Each has a `type`, `required`, and a `name` that is a path:
    /// `lines[].sku` in a list, `labels.*` in a map, or `method(card).number` in a variant. It has
    /// these keys where they apply:
    ///
    /// | Key | Holds |
    /// |---|---|
    /// | `min`, `max` | A number's bounds, or a count of characters or items. They are strings, so that no formatter rounds them |
    /// | `values`, `tag` | The choices or variants, and the key that names a variant if that is not `type` |
    /// | `one_of`, `default` | JSON text. A default can also be `computed` |
    /// | `parsed_as`, `format`, `min_value`, `max_value` | The name, format and bounds of a `parse` type |
    /// | `pattern`, `open` | The pattern, and the reason for `open` |
    /// | `trim`, `check`, `destination`, `free`, `unique`, `nonzero`, `converted` | `true`. `unique` marks a set, and `converted` marks `from` |
    ///
    /// `version` rises when a key is removed or changes its meaning. `revision` rises when keys or
    /// values are added, or when the same declarations give other chains or findings. A file
    /// without `revision` is revision 1.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Checks, in a test, that the committed `.json` or `.md` file at `path` is up to date.
    ///
    /// With `GUARDED_TOOLS=overwrite` in the environment, it writes the file and its folder
    /// instead. Under `cargo test`, a relative path starts at the package's folder.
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
    /// These do not count as changes: CRLF line ends, the layout and order of the JSON, the order
    /// of tools and permissions, the module that an item is in, and serde_json's features. A
    /// release that only rewords the findings does not fail a JSON file. It does not fail a
    /// Markdown file of the same revision either, because the checksum in its first line covers the
    /// declarations.
    ///
    /// # Panics
    ///
    /// - If the declarations have changed, or this release finds other chains or findings for them.
    ///   For Markdown, the message is a diff. For JSON, it lists the changes and starts with those
    ///   that widen the agent, such as a new tool, permission, argument or waiver, or a lost check
    ///   or bound.
    /// - If the file is missing, damaged or edited by hand, unless it is being overwritten.
    /// - If the file is unreadable, has a newer format, or is not a threat model. Such a file is
    ///   never overwritten.
    /// - If `GUARDED_TOOLS` has another value, or is set while `CI` is set.
    #[track_caller]
    pub fn assert_matches(&self, path: impl AsRef<Path>) {
        if let Err(message) = check::file(&self.0, path.as_ref()) {
            panic!("{message}");
        }
    }
}

#[cfg(test)]
mod tests;
