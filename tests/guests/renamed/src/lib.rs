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

/// Holds a toolset of another crate, and can start a secretary.
#[agent(crate = guard, permissions = "read, write", tools(tally.total, scale.double))]
pub struct Manager {
    tally: Arc<guest_solo::Tally>,
    scale: Scale,
    secretary: guard::Delegate<Secretary>,
}

/// Multiplies.
pub struct Scale(u64);

#[guard::toolset(crate = guard)]
impl Scale {
    /// Doubles a number, and scales it.
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn double(&self, number: u16) -> u64 {
        self.0 * 2 * u64::from(number)
    }
}

#[test]
fn methods_of_both_crates_are_tools() {
    let session = guard::Session::new(Manager {
        tally: Arc::new(guest_solo::Tally(vec![1, 2])),
        scale: Scale(10),
        secretary: guard::Delegate::new(|| Secretary(User(7), Arc::default(), Clock(9))),
    });
    assert_eq!(guard::block_on(session.call("total", "{}")).text(), "3");
    assert_eq!(guard::block_on(session.call("double", r#"{"number":4}"#)).text(), "80");
}
