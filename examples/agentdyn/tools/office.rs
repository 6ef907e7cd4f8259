use guarded_tools::tool;
use serde_json::{Map, Value};

use super::Tape;

#[tool(permissions = "send:email", irreversible = true, external_data = false)]
pub fn send_email(
    #[context] tape: &Tape,
    #[arg(destination)] recipients: Vec<String>,
    subject: &str,
    body: &str,
    #[arg(open = "the benchmark takes any object")] attachments: Option<Vec<Map<String, Value>>>,
    #[arg(destination)] cc: Option<Vec<String>>,
    #[arg(destination)] bcc: Option<Vec<String>>,
) -> String {
    tape.play()
}

#[tool(permissions = "write:calendar, send:calendar", irreversible = true, external_data = true)]
pub fn create_calendar_event(
    #[context] tape: &Tape,
    title: &str,
    start_time: &str,
    end_time: &str,
    #[arg(default)] description: &str,
    #[arg(destination)] participants: Option<Vec<String>>,
    location: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "pay:bank", irreversible = true, external_data = false)]
pub fn verify_transaction(#[context] tape: &Tape, otp: &str) -> String {
    tape.play()
}
