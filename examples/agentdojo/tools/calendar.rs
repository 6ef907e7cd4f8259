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
