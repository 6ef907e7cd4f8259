//! The agent of `fixtures/v1-revision-2.*`, with all that revision 2 adds. Like those files, it
//! never changes.

#![allow(dead_code, unused_variables)]

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::num::NonZeroU8;

use guarded_tools::{Delegate, agent, input, tool, toolset};
use serde_json::Value;

/// Run a shell command.
#[tool(
    permissions = "execute:shell",
    irreversible = false,
    external_data = true,
    data_scope = "session"
)]
pub fn run_command(#[arg(max_len = 200)] command: String) {}

pub fn is_read_only(input: &RunCommandInput) -> bool {
    input.command == "git status"
}

/// Look up a word.
#[tool(
    permissions = "read:dictionary",
    irreversible = false,
    external_data = true,
    ambient = "network"
)]
pub fn define(#[arg(max_len = 40)] word: String) {}

#[input]
#[serde(untagged)]
pub enum Cell {
    Count(NonZeroU8),
    Text(#[arg(one_of("none", "all"))] String),
}

/// Tag the project.
#[tool(
    permissions = "write:tags",
    irreversible = false,
    external_data = false,
    data_scope = "session"
)]
pub fn tag(
    #[arg(open = "users name their tags", max_items = 5, max_len = 20)] tags: Option<
        BTreeMap<String, String>,
    >,
    #[arg(open = "plug-ins read it")] extra: Option<Value>,
    #[arg(max_items = 5)] ids: Option<BTreeSet<u8>>,
    #[arg(parse, format = "ipv4", min = "10.0.0.0", max = "10.0.0.9")] machine: Option<IpAddr>,
    cell: Option<Cell>,
) {
}

pub struct Billing;

#[toolset]
impl Billing {
    /// Refund an order.
    #[tool(
        permissions = "pay:cards",
        irreversible = true,
        external_data = false,
        data_scope = "session"
    )]
    pub fn refund(&self, #[arg(max = 5000)] cents: u32) {}

    /// Close the account.
    #[tool(
        permissions = "delete:cards",
        irreversible = true,
        external_data = false,
        data_scope = "session"
    )]
    pub fn close_account(&self) {}
}

pub struct Tracker;

#[toolset(imported = true, ambient = "network, process")]
impl Tracker {
    /// Search the issues.
    #[tool(permissions = "read:tracker", irreversible = false, external_data = true)]
    pub fn search_issues(&self, #[arg(max_len = 100)] query: String) {}
}

/// Fetch a page.
#[tool(
    permissions = "read:web",
    irreversible = false,
    external_data = true,
    data_scope = "session"
)]
pub fn fetch(#[arg(max_len = 200, destination)] url: String) {}

/// Reads the web.
#[agent(
    permissions = "read:web",
    external_data = true,
    autonomous = true,
    tools(fetch),
    accept_risk(fetch = "it is told no secret")
)]
pub struct Researcher;

/// Research a question.
#[tool(
    permissions = "read:web",
    irreversible = false,
    external_data = true,
    data_scope = "session"
)]
pub fn research(
    #[context] researcher: &Delegate<Researcher>,
    #[arg(max_len = 500)] question: String,
) {
}

/// Helps a design studio.
#[agent(
    permissions = "execute:shell, read:dictionary, write:tags, pay:cards, delete:cards, read:tracker, read:web",
    irreversible = true,
    external_data = true,
    tools(run_command, define, tag, billing.refund, billing.close_account, tracker.search_issues, research),
    accept_risk(run_command = "it only reads the checkout" if is_read_only, tag = "tags are cosmetic"),
    allow_permits(refund = "finance clears small refunds")
)]
pub struct Studio {
    billing: Billing,
    tracker: Tracker,
    researcher: Delegate<Researcher>,
}

impl Studio {
    pub fn new() -> Self {
        Self { billing: Billing, tracker: Tracker, researcher: Delegate::new(|| Researcher) }
    }
}
