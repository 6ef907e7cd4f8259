//! The tools, declared with guarded-tools.

use std::collections::HashMap;

use guarded_tools::{Agent, Session, SessionBuilder, agent, capability, input, tool};
use serde::Serialize;
use serde_json::Value;

/// What every contender's tool returns. The tools do next to nothing, so all else is overhead.
#[derive(Serialize)]
pub struct Receipt {
    id: String,
    saved: bool,
    size: usize,
}

impl Receipt {
    pub fn new(id: String, size: usize) -> Self {
        Self { id, saved: true, size }
    }
}

#[capability(permissions = "none")]
pub struct User {
    is_editor: bool,
}

/// Change a contact's display name or note.
#[tool(permissions = "write:crm", irreversible = false, external_data = false,
       at_least_one(display_name, note), authorize = may_edit)]
async fn update_contact(
    #[context] _user: &User,
    #[arg(max_len = 32)] contact_id: String,
    #[arg(min_len = 1, max_len = 80)] display_name: Option<String>,
    #[arg(min_len = 1, max_len = 500)] note: Option<String>,
    #[arg(min = 1, max = 5)] priority: u8,
) -> Receipt {
    let size = display_name.iter().chain(&note).map(String::len).sum::<usize>();
    Receipt::new(contact_id, size + usize::from(priority))
}

fn may_edit(user: &User, _: &UpdateContactInput) -> bool {
    user.is_editor
}

/// Save a document.
#[tool(permissions = "write:docs", irreversible = false, external_data = false)]
async fn save_document(
    #[arg(min_len = 1, max_len = 200)] title: String,
    #[arg(min_len = 1, max_len = 1_000_000)] body: String,
) -> Receipt {
    Receipt::new(title, body.len())
}

#[input]
enum Unit {
    Piece,
    Box,
    Pallet,
}

#[input]
struct Line {
    #[arg(min_len = 1, max_len = 32)]
    sku: String,
    #[arg(max_len = 200)]
    description: String,
    #[arg(min = 1, max = 1000)]
    quantity: u32,
    unit: Unit,
    #[arg(max = 1_000_000)]
    price_cents: u64,
}

/// Draft an order.
#[tool(permissions = "write:orders", irreversible = false, external_data = false)]
async fn draft_order(
    #[arg(max_len = 32)] customer_id: String,
    #[arg(min_items = 1, max_items = 10_000)] lines: Vec<Line>,
) -> Receipt {
    Receipt::new(customer_id, lines.len())
}

#[input]
enum Edit {
    Insert {
        #[arg(min = 1)]
        line: u32,
        #[arg(max_len = 200)]
        text: String,
    },
    Replace {
        #[arg(min = 1)]
        line: u32,
        #[arg(max_len = 200)]
        old: String,
        #[arg(max_len = 200)]
        new: String,
    },
    Delete {
        #[arg(min = 1)]
        line: u32,
        #[arg(min = 1)]
        count: u32,
    },
}

/// Edit a file.
#[tool(permissions = "write:files", irreversible = false, external_data = false)]
async fn edit_file(
    #[arg(max_len = 200)] path: String,
    #[arg(min_items = 1, max_items = 10_000)] edits: Vec<Edit>,
) -> Receipt {
    Receipt::new(path, edits.len())
}

#[input]
#[serde(untagged)]
enum Assignee {
    Login(#[arg(min_len = 1, max_len = 39)] String),
    User {
        #[arg(min_len = 1, max_len = 39)]
        login: String,
        #[arg(max_len = 200)]
        reason: String,
    },
    Team {
        #[arg(min = 1)]
        team_id: u32,
        #[arg(max_len = 200)]
        reason: String,
    },
}

/// Assign an issue.
#[tool(permissions = "write:issues", irreversible = false, external_data = false)]
async fn assign_issue(
    #[arg(max_len = 32)] issue: String,
    #[arg(min_items = 1, max_items = 10_000)] assignees: Vec<Assignee>,
) -> Receipt {
    Receipt::new(issue, assignees.len())
}

/// Record an event.
#[tool(permissions = "write:events", irreversible = false, external_data = false)]
async fn track_event(
    #[arg(min_len = 1, max_len = 32)] event: String,
    #[arg(open = "each event has its own", max_items = 10_000)] properties: HashMap<String, Value>,
) -> Receipt {
    Receipt::new(event, properties.len())
}

#[agent(
    permissions = "write",
    tools(update_contact, save_document, draft_order, edit_file, assign_issue, track_event)
)]
pub struct Office {
    user: User,
}

pub fn office() -> SessionBuilder<Office> {
    session(Office { user: User { is_editor: true } })
}

/// The default settings, but with a step limit that is counted and never reached.
pub fn session<A: Agent>(agent: A) -> SessionBuilder<A> {
    Session::builder(agent).max_steps(usize::MAX)
}
