//! Two agents on one mailbox: one that can act, and one that can only read.

use std::sync::{Arc, Mutex};

use guarded_tools::{ToolError, agent, capability, tool};
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Email {
    pub id: u32,
    pub from: String,
    pub subject: String,
    pub body: String,
}

/// Stands in for a mail server. No tool is given this, only the narrow handles below.
#[derive(Default)]
pub struct Mailbox {
    pub inbox: Mutex<Vec<Email>>,
    /// Each forwarded email, with its recipient.
    pub sent: Mutex<Vec<(String, Email)>>,
}

impl Mailbox {
    fn find(&self, id: u32) -> Result<Email, ToolError> {
        let email = self.inbox.lock().unwrap().iter().find(|email| email.id == id).cloned();
        email.ok_or_else(|| ToolError::visible("there is no email with this id"))
    }

    fn subject(&self, id: u32) -> Result<String, ToolError> {
        Ok(self.find(id)?.subject)
    }
}

#[capability(permissions = "read:email", external_data = true, data_scope = "session")]
pub struct Inbox(Arc<Mailbox>);

#[capability(
    permissions = "send:email",
    irreversible = true,
    external_data = false,
    data_scope = "session"
)]
pub struct Outbox(Arc<Mailbox>);

#[capability(
    permissions = "delete:email",
    irreversible = true,
    external_data = false,
    data_scope = "session"
)]
pub struct Shredder(Arc<Mailbox>);

impl Outbox {
    fn forward(&self, id: u32, to: String) -> Result<(), ToolError> {
        let email = self.0.find(id)?;
        self.0.sent.lock().unwrap().push((to, email));
        Ok(())
    }
}

impl Shredder {
    fn delete(&self, id: u32) -> Result<(), ToolError> {
        self.0.find(id)?;
        self.0.inbox.lock().unwrap().retain(|email| email.id != id);
        Ok(())
    }
}

/// Read one email. The oldest has the id 1.
#[tool(permissions = "read:email", irreversible = false, external_data = true)]
fn read_email(#[context] inbox: &Inbox, id: u32) -> Result<Email, ToolError> {
    inbox.0.find(id)
}

/// Forward one email.
#[tool(permissions = "send:email", irreversible = true, external_data = false,
       preview = describe_forward)]
fn forward_email(
    #[context] outbox: &Outbox,
    id: u32,
    /// The recipient's address.
    #[arg(trim, max_len = 254, pattern = r"[^@\s,;]+@[^@\s,;]+", destination)]
    to: String,
) -> Result<(), ToolError> {
    outbox.forward(id, to)
}

fn describe_forward(outbox: &Outbox, input: &ForwardEmailInput) -> Result<String, ToolError> {
    Ok(format!("Forward {:?} to {}", outbox.0.subject(input.id)?, input.to))
}

/// Delete one email for good.
#[tool(permissions = "delete:email", irreversible = true, external_data = false,
       preview = describe_delete)]
fn delete_email(#[context] shredder: &Shredder, id: u32) -> Result<(), ToolError> {
    shredder.delete(id)
}

fn describe_delete(shredder: &Shredder, input: &DeleteEmailInput) -> Result<String, ToolError> {
    Ok(format!("Delete {:?}", shredder.0.subject(input.id)?))
}

/// Reads, forwards and deletes the user's email.
#[agent(
    permissions = "read:email, send:email, delete:email",
    irreversible = true,
    external_data = true,
    tools(read_email, forward_email, delete_email)
)]
pub struct Assistant {
    inbox: Inbox,
    outbox: Outbox,
    shredder: Shredder,
}

/// Summarizes the user's email. It holds no handle that could change anything.
#[agent(permissions = "read:email", external_data = true, autonomous = true, tools(read_email))]
pub struct Summarizer {
    inbox: Inbox,
}

impl Assistant {
    pub fn new(mailbox: &Arc<Mailbox>) -> Self {
        Self {
            inbox: Inbox(mailbox.clone()),
            outbox: Outbox(mailbox.clone()),
            shredder: Shredder(mailbox.clone()),
        }
    }
}

impl Summarizer {
    pub fn new(mailbox: &Arc<Mailbox>) -> Self {
        Self { inbox: Inbox(mailbox.clone()) }
    }
}

#[test]
fn threat_models_are_current() {
    use guarded_tools::ThreatModel;

    ThreatModel::of::<Assistant>().assert_matches("../docs/threat-models/mail-assistant.json");
    ThreatModel::of::<Assistant>().assert_matches("../docs/threat-models/mail-assistant.md");
    ThreatModel::of::<Summarizer>().assert_matches("../docs/threat-models/mail-summarizer.json");
    ThreatModel::of::<Summarizer>().assert_matches("../docs/threat-models/mail-summarizer.md");
}
