//! A support assistant over a SQLite CRM with two organizations.

mod db;

use guarded_tools::{agent, capability, tool};

pub use self::db::{Card, Changes, Contact, Crm, CrmReader, CrmWriter};

/// Who is logged in. It comes from the server's login, never from the model.
#[capability(permissions = "none")]
#[derive(Clone, Debug)]
pub struct User {
    pub org: String,
    pub may_edit: bool,
}

/// Read a contact's card.
#[tool(permissions = "read:crm", irreversible = false, external_data = true, authorize = may_read)]
pub fn read_contact(
    #[context] crm: &CrmReader,
    /// The contact's id, such as C-42.
    #[arg(max_len = 32)]
    contact_id: &str,
) -> rusqlite::Result<Card> {
    crm.card(contact_id)
}

fn may_read(crm: &CrmReader, input: &ReadContactInput) -> rusqlite::Result<bool> {
    crm.has(&input.contact_id)
}

/// Change a contact's display name or note.
#[tool(
    permissions = "write:crm",
    irreversible = false,
    external_data = false,
    at_least_one(display_name, note),
    authorize = may_edit
)]
pub fn update_contact(
    #[context] _: &User,
    #[context] crm: &CrmWriter,
    /// The contact's id, such as C-42.
    #[arg(max_len = 32)]
    contact_id: &str,
    #[arg(trim, min_len = 1, max_len = 80)] display_name: Option<String>,
    #[arg(trim, min_len = 1, max_len = 500)] note: Option<String>,
) -> rusqlite::Result<()> {
    crm.update(contact_id, Changes { display_name, note })
}

/// Another organization's contact and a missing one get the same answer, so ids cannot be probed.
fn may_edit(user: &User, crm: &CrmWriter, input: &UpdateContactInput) -> rusqlite::Result<bool> {
    Ok(user.may_edit && crm.has(&input.contact_id)?)
}

/// Answers questions about one organization's contacts, and keeps their names and notes current.
#[agent(
    permissions = "read:crm, write:crm",
    external_data = true,
    tools(read_contact, update_contact),
    accept_risk(update_contact = "a name or a note is plain text and decides nothing")
)]
pub struct Support {
    user: User,
    reader: CrmReader,
    writer: CrmWriter,
}

impl Support {
    /// The agent for one login. Its handles reach that user's organization only.
    pub fn for_user(crm: &Crm, user: User) -> rusqlite::Result<Self> {
        Ok(Self { reader: crm.reader(&user.org)?, writer: crm.writer(&user.org)?, user })
    }
}

#[test]
fn threat_model_is_current() {
    use guarded_tools::ThreatModel;

    ThreatModel::of::<Support>().assert_matches("../docs/threat-models/crm.json");
    ThreatModel::of::<Support>().assert_matches("../docs/threat-models/crm.md");
}
