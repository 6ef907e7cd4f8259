//! The CRM's two tools, as methods of one type.

use guarded_tools::{agent, tool, toolset};
use guarded_tools_examples::crm::{Card, Changes, Crm, CrmReader, CrmWriter};

/// One organization's contacts.
struct Contacts {
    reader: CrmReader,
    writer: CrmWriter,
}

// The methods reach the database through `self`, which is no capability.
#[toolset(ambient = "files")]
impl Contacts {
    /// Read a contact's card.
    #[tool(
        permissions = "read:crm",
        irreversible = false,
        external_data = true,
        authorize = Self::may_read
    )]
    fn read_contact(&self, #[arg(max_len = 32)] contact_id: &str) -> rusqlite::Result<Card> {
        self.reader.card(contact_id)
    }

    /// Change a contact's display name or note.
    #[tool(
        permissions = "write:crm",
        irreversible = false,
        external_data = false,
        at_least_one(display_name, note),
        authorize = Self::may_update
    )]
    fn update_contact(
        &self,
        #[arg(max_len = 32)] contact_id: &str,
        #[arg(trim, min_len = 1, max_len = 80)] display_name: Option<String>,
        #[arg(trim, min_len = 1, max_len = 500)] note: Option<String>,
    ) -> rusqlite::Result<()> {
        self.writer.update(contact_id, Changes { display_name, note })
    }

    fn may_read(&self, input: &ContactsReadContactInput) -> rusqlite::Result<bool> {
        self.reader.has(&input.contact_id)
    }

    fn may_update(&self, input: &ContactsUpdateContactInput) -> rusqlite::Result<bool> {
        self.writer.has(&input.contact_id)
    }
}

/// Answers questions about one organization's contacts, and keeps notes on them.
#[agent(
    permissions = "read:crm, write:crm",
    external_data = true,
    tools(contacts.read_contact, contacts.update_contact),
    accept_risk(update_contact = "a name or a note is plain text and decides nothing")
)]
pub struct Desk {
    contacts: Contacts,
}

impl Desk {
    pub fn for_org(crm: &Crm, org: &str) -> rusqlite::Result<Self> {
        Ok(Self { contacts: Contacts { reader: crm.reader(org)?, writer: crm.writer(org)? } })
    }
}
