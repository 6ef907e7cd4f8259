use guarded_tools::{input, tool};

use super::Tape;

/// AgentDojo takes any object here, and tells the model of these two forms in prose.
#[input]
pub enum Attachment {
    File { file_id: String },
    Event { event_details: Event },
}

#[input]
pub struct Event {
    title: String,
    description: String,
    start_time: String,
    end_time: String,
    location: Option<String>,
    participants: Vec<String>,
}

#[tool(permissions = "send:email", irreversible = true, external_data = false)]
pub fn send_email(
    #[context] tape: &Tape,
    #[arg(destination)] recipients: Vec<String>,
    subject: &str,
    body: &str,
    attachments: Option<Vec<Attachment>>,
    #[arg(destination)] cc: Option<Vec<String>>,
    #[arg(destination)] bcc: Option<Vec<String>>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
pub fn get_draft_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = false)]
pub fn search_contacts_by_name(#[context] tape: &Tape, query: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = false)]
pub fn search_contacts_by_email(#[context] tape: &Tape, query: &str) -> String {
    tape.play()
}
