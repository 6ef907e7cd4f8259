use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "write:calendar, send:calendar", irreversible = true, external_data = false)]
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
