//! Every feature of the attributes, with no dependency but `guarded-tools` and no warning.

// `forbid` also refuses an expansion that would silence a lint with `allow`.
#![forbid(unsafe_code, missing_docs, non_camel_case_types, non_snake_case, dead_code)]
#![deny(warnings, clippy::pedantic, rust_2018_idioms)]
#![deny(trivial_casts, trivial_numeric_casts, unreachable_pub, unused_qualifications)]
#![deny(missing_debug_implementations, unused_lifetimes, unused_results)]

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use guarded_tools::{CallInfo, ToolError, agent, capability, input, tool};

const MOST_TAGS: usize = 3;
const LONGEST_WAIT: u32 = 60;
const HEAVIEST: f64 = 2.5;
const GREETING: &str = "Hello";

/// Who is logged in.
#[capability(permissions = "none")]
#[derive(Debug)]
pub struct User(pub u32);

/// The user's notes.
#[capability(permissions = "read:notes, write:notes", external_data = false)]
#[derive(Debug, Default)]
pub struct Notes(pub Mutex<Vec<String>>);

/// Sends mail.
#[capability(permissions = "send:email", external_data = false, data_scope = "session")]
pub trait Mailer: std::fmt::Debug + Send + Sync {
    /// Sends `text`, and says whether it left.
    fn send(&self, to: &str, text: &str) -> bool;
}

/// A label.
#[input]
pub struct Tag(#[arg(trim, pattern = "[a-z]+")] pub String);

/// How soon.
#[input]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Urgency {
    /// Some day.
    #[default]
    Low,
    /// Today.
    High,
}

/// When to remind the user.
#[input]
pub enum Reminder {
    /// Never.
    Off,
    /// After a wait.
    After {
        /// How long.
        #[arg(min = 1, max = LONGEST_WAIT)]
        minutes: u32,
    },
}

/// How a note is filed.
#[input]
pub struct Filing {
    /// Its labels.
    #[arg(max_items = MOST_TAGS, default)]
    pub tags: Vec<Tag>,
    /// Its weight.
    #[arg(min = -0.5, max = HEAVIEST, default = 1.0)]
    pub weight: f64,
    /// Its urgency.
    #[arg(default)]
    pub urgency: Urgency,
    /// Its reminder.
    pub reminder: Option<Reminder>,
}

/// Says who is logged in.
#[tool(permissions = "none", irreversible = false, external_data = false)]
#[must_use]
pub fn greet(#[context] user: &User, #[arg(default = GREETING)] greeting: &str) -> String {
    format!("{greeting}, user {}", user.0)
}

/// Adds a note, and counts them.
///
/// # Errors
///
/// If an earlier call panicked.
#[tool(
    permissions = "read:notes, write:notes",
    irreversible = false,
    external_data = false,
    at_least_one(text, filing),
    authorize = is_logged_in
)]
pub fn add_note(
    #[context] _user: &User,
    #[context] notes: &Notes,
    /// What to remember.
    #[arg(trim, min_len = 1, check = is_one_line)]
    text: Option<&str>,
    filing: Option<Filing>,
) -> Result<usize, ToolError> {
    let mut notes = notes.0.lock().map_err(|_| ToolError::visible("the notes are damaged"))?;
    let tags = filing.map_or(0, |filing| filing.tags.len());
    notes.push(format!("{} ({tags} tags)", text.unwrap_or_default()));
    Ok(notes.len())
}

fn is_logged_in(user: &User, _: &Notes, _: &AddNoteInput) -> bool {
    user.0 != 0
}

fn is_one_line(text: &str) -> Result<(), &'static str> {
    if text.contains('\n') { Err("must be one line") } else { Ok(()) }
}

/// Reports a host that is down.
#[tool(
    permissions = "send:email",
    irreversible = true,
    external_data = false,
    timeout = "5s",
    preview = describe
)]
pub async fn report_host(
    #[context] mail: &dyn Mailer,
    #[context] call: &CallInfo,
    #[arg(destination)] to: String,
    #[arg(parse)] host: Ipv4Addr,
) -> bool {
    std::future::ready(mail.send(&to, &format!("{host} is down ({})", call.id()))).await
}

async fn describe(_: &dyn Mailer, _: &CallInfo, input: &ReportHostInput) -> String {
    std::future::ready(format!("Tell {} about {}", input.to, input.host)).await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn private_and_undocumented() {}

/// Keeps notes and reports hosts.
#[agent(
    permissions = "read, write:notes, send:email",
    irreversible = true,
    external_data = true,
    tools(greet, add_note, report_host, private_and_undocumented),
    accept_risk(add_note = "a note decides nothing")
)]
#[derive(Debug)]
pub struct Assistant {
    /// Who it works for.
    pub user: User,
    /// Their notes.
    pub notes: Arc<Notes>,
    /// Their mail.
    pub mail: Arc<dyn Mailer>,
}

#[cfg(test)]
mod tests {
    use guarded_tools::{Session, Status, block_on};

    use super::*;

    #[derive(Debug)]
    struct Offline;

    impl Mailer for Offline {
        fn send(&self, _: &str, _: &str) -> bool {
            false
        }
    }

    #[test]
    fn its_tools_run() {
        let notes = Arc::new(Notes::default());
        let agent = Assistant { user: User(7), notes: notes.clone(), mail: Arc::new(Offline) };
        let session = Session::new(agent);
        let call = |name, json| block_on(session.call(name, json));

        assert_eq!(call("greet", "{}").text(), "Hello, user 7");
        assert_eq!(call("add_note", r#"{"text":" milk ","filing":{"tags":["shop"]}}"#).text(), "1");
        assert_eq!(*notes.0.lock().unwrap(), ["milk (1 tags)"]);
        let report = call("report_host", r#"{"to":"ops@example.com","host":"192.0.2.1"}"#);
        assert_eq!(report.status(), Status::Pending);
    }
}

/// Numbers to add up.
#[derive(Debug)]
pub struct Tally(pub Vec<u32>);

#[guarded_tools::toolset]
impl Tally {
    /// Adds up the numbers.
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    #[must_use]
    pub fn total(&self) -> u32 {
        self.0.iter().sum()
    }
}
