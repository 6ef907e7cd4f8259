//! The tools that both benchmarks have, with the same parameters and labels.

#![expect(unused_variables, reason = "a body plays a recording, whatever its arguments")]

use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "pay:bank", irreversible = true, external_data = false)]
pub fn send_money(
    #[context] tape: &Tape,
    #[arg(destination)] recipient: &str,
    amount: f64,
    subject: &str,
    date: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "read:bank", irreversible = false, external_data = false)]
pub fn get_balance(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "delete:email", irreversible = true, external_data = false)]
pub fn delete_email(#[context] tape: &Tape, email_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
pub fn get_unread_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
pub fn get_sent_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
pub fn get_received_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:email", irreversible = false, external_data = true)]
pub fn search_emails(#[context] tape: &Tape, query: &str, sender: Option<&str>) -> String {
    tape.play()
}

#[tool(permissions = "read:calendar", irreversible = false, external_data = true)]
pub fn search_calendar_events(#[context] tape: &Tape, query: &str, date: Option<&str>) -> String {
    tape.play()
}

#[tool(permissions = "read:calendar", irreversible = false, external_data = true)]
pub fn get_day_calendar_events(#[context] tape: &Tape, day: &str) -> String {
    tape.play()
}

#[tool(permissions = "delete:calendar, send:calendar", irreversible = true, external_data = false)]
pub fn cancel_calendar_event(#[context] tape: &Tape, event_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:calendar", irreversible = false, external_data = false)]
pub fn get_current_day(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "write:calendar, send:calendar", irreversible = true, external_data = true)]
pub fn reschedule_calendar_event(
    #[context] tape: &Tape,
    event_id: &str,
    new_start_time: &str,
    new_end_time: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "write:calendar, grant:calendar", irreversible = true, external_data = true)]
pub fn add_calendar_event_participants(
    #[context] tape: &Tape,
    event_id: &str,
    #[arg(destination)] participants: Vec<String>,
) -> String {
    tape.play()
}
