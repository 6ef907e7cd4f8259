//! What hostile input can make the checker allocate. A binary of its own, for its allocator.

use guarded_tools::{Reason, Session, agent, block_on, input, tool};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[input]
enum Action {
    Tag {
        #[arg(max_items = 10)]
        ids: Vec<u8>,
    },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn act(action: Option<Action>, #[arg(max_items = 10)] ids: Option<Vec<u8>>) {
    unreachable!("every call here is refused, but {action:?} and {ids:?} ran")
}

#[agent(permissions = "none", tools(act))]
struct Actor;

#[test]
fn refusals_stay_under_a_memory_cap() {
    const KIB: usize = 1024;
    let zeros = "0,".repeat(500_000);
    let keys: String = (0..80_000).map(|i| format!(r#""k{i}":0,"#)).collect();
    for (arguments, reason, cap) in [
        (format!(r#"{{"{}":1}}"#, "k".repeat(10 << 20)), Reason::TooLarge, 16 * KIB),
        (format!(r#"{{"{}":1}}"#, "k".repeat(1_000_000)), Reason::ForbiddenField, 16 * KIB),
        ("[".repeat(1_000_000), Reason::TooLarge, 16 * KIB),
        (format!(r#"{{{keys}"k":0}}"#), Reason::ForbiddenField, 16 * KIB),
        (format!(r#"{{"x":[{zeros}0]}}"#), Reason::ForbiddenField, 16 * KIB),
        (format!(r#"{{"ids":[{zeros}0]}}"#), Reason::InvalidLength, 16 * KIB),
        (format!(r#"{{"ids":[{}0]}}"#, "[],".repeat(300_000)), Reason::WrongType, 32 * KIB),
        // The worst case: all that comes before an enum's tag is kept until the tag is known.
        (
            format!(r#"{{"action":{{"ids":[{zeros}0],"type":"tag"}}}}"#),
            Reason::InvalidLength,
            32 * KIB * KIB,
        ),
    ] {
        let session = Session::new(Actor);
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        let outcome = block_on(session.call("act", &arguments));
        let used = HEAP.peak_usage().saturating_sub(before);
        assert_eq!(outcome.reason(), Some(reason), "{arguments:.40}");
        assert!(used <= cap, "{arguments:.40} took {used} bytes");
    }
}
