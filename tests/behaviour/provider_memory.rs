//! What a hostile response can make `parse` and a stream allocate. A binary of its own, for its
//! allocator.

use guarded_tools::{Error, ErrorKind, Provider, Reply};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const MIB: usize = 1 << 20;

/// The peak in MiB, and whether the turn was too large.
fn measure(read: impl FnOnce() -> Result<Reply, Error>) -> (usize, bool) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let error = read().err();
    assert!(error.as_ref().is_none_or(|it| it.kind() == ErrorKind::ReplyTooLarge), "{error:?}");
    (HEAP.peak_usage().saturating_sub(before) / MIB, error.is_some())
}

fn response(input: &str) -> String {
    let call = format!(r#"{{"type":"tool_use","id":"1","name":"f","input":{{"a":[{input}0]}}}}"#);
    format!(r#"{{"stop_reason":"tool_use","content":[{call}]}}"#)
}

#[test]
fn memory_is_bounded_on_both_sides_of_the_limits() {
    let lists = format!("{}{},", "[".repeat(50), "]".repeat(50));
    let objects = format!("{}0{},", r#"{"":"#.repeat(50), "}".repeat(50));
    for (input, cap, refused) in [
        (lists.repeat(166_000), 1, true),
        (lists.repeat(9_800), 64, false),
        (objects.repeat(9_800), 128, false),
        ("0,".repeat(499_000), 128, false),
        (format!(r#""{}","#, "x".repeat(15 * MIB)), 128, false),
    ] {
        let response = response(&input);
        let (peak, was_refused) = measure(|| Provider::Anthropic.parse(&response));
        println!("{input:.8}: {} bytes took {peak} MiB", response.len());
        assert!(peak <= cap && was_refused == refused, "{input:.8} took {peak} MiB");
    }

    let (peak, was_refused) = measure(|| {
        let mut stream = Provider::OpenAiChat.stream();
        for first in (0..).step_by(1_000) {
            let call = |index| format!(r#"{{"index":{index},"function":{{"name":"f"}}}}"#);
            let calls = (first..first + 1_000).map(call).collect::<Vec<_>>().join(",");
            stream.push(&format!(r#"{{"choices":[{{"delta":{{"tool_calls":[{calls}]}}}}]}}"#))?;
        }
        stream.finish()
    });
    println!("an endless stream of calls took {peak} MiB");
    assert!(peak <= 256 && was_refused, "an endless stream of calls took {peak} MiB");
}
