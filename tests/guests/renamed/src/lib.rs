//! Edition 2021, with `guarded-tools` under another name, and tools and capabilities from another
//! crate.

#![forbid(unsafe_code)]
#![deny(missing_docs, warnings, clippy::pedantic)]

use std::sync::Arc;

use guard::{agent, capability, input, tool};
use guest_solo::{greet, Notes, Tag, User};

/// The time.
#[capability(crate = guard, permissions = "none")]
pub struct Clock(pub u32);

/// What to count.
#[input(crate = ::guard)]
pub struct Filter {
    /// Only notes that hold this word.
    pub word: Tag,
}

/// Counts notes.
#[tool(crate = guard, permissions = "read, write", irreversible = false, external_data = false)]
pub async fn count(#[context] notes: &Notes, #[context] clock: &Clock, filter: Filter) -> String {
    let word = std::future::ready(filter.word.0).await;
    let count = |notes: &[String]| notes.iter().filter(|note| note.contains(&word)).count();
    format!("{} at {}", notes.0.lock().map_or(0, |notes| count(&notes)), clock.0)
}

/// Lists one tool of its own, one by `use` and one by path.
#[agent(crate = guard, permissions = "read, write", tools(count, greet, guest_solo::add_note))]
pub struct Secretary(pub User, pub Arc<Notes>, pub Clock);

#[test]
fn tools_of_both_crates_share_a_capability() {
    let session = guard::Session::new(Secretary(User(7), Arc::default(), Clock(9)));
    let call = |name, json| guard::block_on(session.call(name, json));

    assert_eq!(call("greet", r#"{"greeting":"Hi"}"#).text(), "Hi, user 7");
    assert_eq!(call("add_note", r#"{"text":"buy milk"}"#).text(), "1");
    assert_eq!(call("count", r#"{"filter":{"word":"milk"}}"#).text(), "1 at 9");
}
