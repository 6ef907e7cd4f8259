//! What a session keeps. Sessions share a table within a process, so these tests have their own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use guarded_tools::{Decision, Session, agent, block_on, tool};

thread_local! {
    /// By thread, since the tests run side by side.
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes each request on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn fetch() {}

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn post(#[arg(destination)] text: String) -> String {
    text
}

#[agent(permissions = "read, send", irreversible = true, external_data = true, tools(fetch, post))]
struct Relay;

fn arguments(text: &str) -> String {
    serde_json::json!({ "text": text }).to_string()
}

#[test]
fn a_million_calls_leave_a_session_no_larger() {
    let session = Session::builder(Relay).no_step_limit().build();
    let work = |calls: std::ops::Range<u32>| {
        block_on(async {
            for n in calls {
                let decision = match n % 2000 {
                    0 => Decision::approve(),
                    1..=5 => Decision::decline(),
                    6 => Decision::unavailable(),
                    7 => {
                        session.external(&n.to_string(), "").await.unwrap();
                        assert!(session.call(&n.to_string(), "").await.reason().is_some());
                        continue;
                    }
                    _ => {
                        assert!(session.call("fetch", "").await.reason().is_none());
                        continue;
                    }
                };
                let outcome = session.call("post", &arguments(&n.to_string())).await;
                session.resolve(outcome.approval().unwrap().id(), decision).await.unwrap();
            }
        });
        LIVE_BYTES.get()
    };
    let (halfway, at_the_end) = (work(0..500_000), work(500_000..1_000_000));
    assert!(at_the_end - halfway < 1024, "grew from {halfway} to {at_the_end} bytes");
}

#[test]
fn long_messages_and_outputs_are_kept_within_their_budgets() {
    let (session, long) = (Session::new(Relay), "word ".repeat(40_000));
    let before = LIVE_BYTES.get();
    for _ in 0..40 {
        let outcome = block_on(session.call("post", &arguments(&long)));
        block_on(session.resolve(outcome.approval().unwrap().id(), Decision::approve())).unwrap();
    }
    (0..40).for_each(|_| drop(block_on(session.user_message(&long)).unwrap()));
    let kept = LIVE_BYTES.get() - before;
    assert!(kept < 5 << 20, "{kept} bytes are kept");
}
