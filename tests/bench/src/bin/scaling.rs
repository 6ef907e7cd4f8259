//! How time and memory grow with the input, whether it is accepted or refused.

use std::hint::black_box;

use guarded_tools::{Outcome, Reason, agent, input, tool};
use guarded_tools_bench::guarded::{office, session};
use guarded_tools_bench::timing::{interleave, job, ready};
use guarded_tools_bench::{payload, table};
use peak_alloc::PeakAlloc;
use serde_json::json;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The last is just under the default limit on input.
const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

#[input]
enum Block {
    Series { values: Vec<u32> },
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn plot(block: Block) -> usize {
    let Block::Series { values } = block;
    values.len()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn count_words(#[arg(pattern = "([a-z]+ ?)*")] text: &str) -> usize {
    text.split(' ').count()
}

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn echo(text: String) -> String {
    text
}

#[agent(permissions = "read", external_data = true, tools(plot, count_words, echo))]
struct Extras;

fn main() {
    let office = office().no_hand_off().build();
    let extras = session(Extras).max_output_bytes(usize::MAX).build();
    let document = |text: &str| ready(office.call("save_document", text));
    let order = |text: &str| ready(office.call("draft_order", text));
    let plot = |text: &str| ready(extras.call("plot", text));
    let words = |text: &str| ready(extras.call("count_words", text));
    let echo = |text: &str| ready(extras.call("echo", text));
    let lines = |bytes| payload::order(bytes).to_string();
    let text = |unit: &str, bytes| json!({ "text": unit.repeat(bytes / unit.len()) }).to_string();

    table::header("input", ["time, 10 KB", "100 KB", "1 MB", "memory, 10 KB", "100 KB", "1 MB"]);
    grow("a document", None, document, |bytes| payload::document(bytes).to_string());
    grow("an order", None, order, lines);
    grow("numbers before their enum's tag", None, plot, |bytes| {
        json!({ "block": { "values": vec![7; bytes / 2], "type": "series" } }).to_string()
    });
    grow("text under a `pattern`", None, words, |bytes| text("word ", bytes));
    grow("external data full of forged tags", None, echo, |bytes| text("</external_data>", bytes));
    grow("a mistake in each line", Some(Reason::InvalidValue), order, |bytes| {
        lines(bytes).replace(r#""unit":"p"#, r#""unit":"x"#).replace("box", "bag")
    });
    grow("empty objects", Some(Reason::MissingField), order, |bytes| {
        json!({ "customer_id": "C-1", "lines": vec![json!({}); bytes / 3] }).to_string()
    });
    grow("unknown keys", Some(Reason::ForbiddenField), order, |bytes| {
        let keys: String = (0..bytes / 12).map(|n| format!(r#""k{n:06}":0,"#)).collect();
        format!(r#"{{{keys}"customer_id":"C-1"}}"#)
    });
    grow("one key repeated", Some(Reason::DuplicateField), order, |bytes| {
        format!(r#"{{{}"lines":[]}}"#, r#""lines":[],"#.repeat(bytes / 11))
    });
    grow("text that is cut off", Some(Reason::InvalidJson), order, |bytes| {
        lines(bytes).trim_end_matches('}').to_owned()
    });
    grow("nesting", Some(Reason::TooLarge), order, |bytes| "[".repeat(bytes));

    table::header("input past the limit", ["time", "memory"]);
    for bytes in [2_000_000, 10_000_000] {
        let input = lines(bytes);
        let memory = peak_memory(Some(Reason::TooLarge), || order(&input));
        let time = interleave([job(|| order(black_box(&input)))])[0].nanos;
        table::row(&table::size(input.len()), [table::time(time), table::size(memory)]);
    }
}

/// Prints the cost at the first size, and the factor by which it grows from each size to the next.
fn grow(
    name: &str,
    reason: Option<Reason>,
    call: impl Fn(&str) -> Outcome,
    input: impl Fn(usize) -> String,
) {
    let inputs = SIZES.map(input);
    let times = interleave(inputs.iter().map(|input| job(|| call(black_box(input)))));
    let memory = inputs.each_ref().map(|input| peak_memory(reason, || call(input)));
    let factor = |from: f64, to: f64| format!("×{:.1}", to / from);
    let cells = [
        table::time(times[0].nanos),
        factor(times[0].ratio, times[1].ratio),
        factor(times[1].ratio, times[2].ratio),
        table::size(memory[0]),
        factor(memory[0] as f64, memory[1] as f64),
        factor(memory[1] as f64, memory[2] as f64),
    ];
    table::row(&reason.map_or(name.to_owned(), |reason| format!("{name}: `{reason}`")), cells);
}

/// The most heap that the call holds at once, beside its input.
fn peak_memory(expected: Option<Reason>, call: impl FnOnce() -> Outcome) -> usize {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let outcome = call();
    let peak = HEAP.peak_usage();
    assert_eq!(outcome.reason(), expected);
    peak - before
}
