//! From argument text to result text: guarded-tools and its peers, as a ratio to the floor.

#[cfg(feature = "peers")]
mod peers;
mod plain;
mod variants;

use std::hint::black_box;

use guarded_tools::{Session, Status};
use guarded_tools_bench::guarded::{Office, office};
use guarded_tools_bench::timing::{interleave, job, ready};
use guarded_tools_bench::{payload, table};
use serde_json::{Value, json};

use self::plain::{Contact, Document, Order, Tool};
use self::variants::{Assignees, Edits, Event};

trait Contender {
    /// Shows `read` the result's text, or `None` for a refusal.
    fn call(&mut self, arguments: &str, read: &mut dyn FnMut(Option<&str>));

    fn text(&mut self, arguments: &str) -> Option<String> {
        let mut copy = None;
        self.call(arguments, &mut |text| copy = text.map(str::to_owned));
        copy
    }
}

impl<F: FnMut(&str) -> Option<String>> Contender for F {
    fn call(&mut self, arguments: &str, read: &mut dyn FnMut(Option<&str>)) {
        read(self(arguments).as_deref());
    }
}

struct Guard(Session<Office>, &'static str);

impl Contender for Guard {
    fn call(&mut self, arguments: &str, read: &mut dyn FnMut(Option<&str>)) {
        let outcome = ready(self.0.call(self.1, arguments));
        read((outcome.status() == Status::Done).then(|| outcome.text()));
    }
}

/// Whether a contender enforces lengths and ranges.
#[derive(PartialEq)]
enum Rules {
    Enforced,
    Ignored,
}

/// A row's name, and its contenders for each payload.
struct Row(&'static str, Rules, [Box<dyn Contender>; 6]);

macro_rules! for_each_tool {
    ($($path:ident)::+) => {
        [
            Box::new($($path)::+::<Contact>()),
            Box::new($($path)::+::<Document>()),
            Box::new($($path)::+::<Order>()),
            Box::new($($path)::+::<Edits>()),
            Box::new($($path)::+::<Assignees>()),
            Box::new($($path)::+::<Event>()),
        ]
    };
}

fn main() {
    let mut rows = [
        Row("the floor", Rules::Ignored, for_each_tool!(plain::floor)),
        Row("guarded-tools, whole guard", Rules::Enforced, for_each_tool!(guard)),
        #[cfg(feature = "peers")]
        Row("serde + garde, no dispatch", Rules::Enforced, for_each_tool!(peers::garde)),
        #[cfg(feature = "peers")]
        Row("jsonschema + serde, no dispatch", Rules::Enforced, for_each_tool!(peers::jsonschema)),
        #[cfg(feature = "peers")]
        Row("rmcp, router stored, no validation", Rules::Ignored, for_each_tool!(peers::rmcp)),
        #[cfg(feature = "peers")]
        Row("rig, no validation", Rules::Ignored, for_each_tool!(peers::rig)),
    ];
    let payloads = [
        ("contact", payload::contact(), ("/note", json!(""))),
        ("document", payload::document(10_000), ("/body", json!(""))),
        ("order", payload::order(10_000), ("/lines/99/quantity", json!(1001))),
        ("data enum", payload::edits(10_000), ("/edits/99/line", json!(0))),
        ("union", payload::assignees(10_000), ("/assignees/99", json!(""))),
        ("open map", payload::properties(10_000), ("/event", json!(""))),
    ];

    let mut titles = Vec::new();
    let mut columns = Vec::new();
    for (column, (name, arguments, mistake)) in payloads.into_iter().enumerate() {
        let text = arguments.to_string();
        verify(&mut rows, column, &text, &with(arguments, mistake).to_string());
        let jobs = rows.iter_mut().map(|Row(_, _, contenders)| {
            let contender = &mut contenders[column];
            job(|| contender.call(black_box(&text), &mut |text| _ = black_box(text)))
        });
        columns.push(interleave(jobs));
        titles.push(format!("{name}, {}", table::size(text.len())));
    }

    table::header("", titles);
    table::row(rows[0].0, columns.iter().map(|times| table::time(times[0].nanos)));
    for (row, Row(name, ..)) in rows.iter().enumerate().skip(1) {
        table::row(name, columns.iter().map(|times| format!("{:.2}", times[row].ratio)));
    }
}

fn guard<T: Tool>() -> Guard {
    Guard(office().build(), T::NAME)
}

fn with(mut arguments: Value, (pointer, value): (&str, Value)) -> Value {
    *arguments.pointer_mut(pointer).expect("the payload has this field") = value;
    arguments
}

/// All contenders give the floor's text, and those that claim to enforce the rules do.
fn verify(rows: &mut [Row], column: usize, valid: &str, invalid: &str) {
    let expected = rows[0].2[column].text(valid).expect("the floor takes the payload");
    for Row(name, rules, contenders) in rows {
        assert_eq!(contenders[column].text(valid).as_ref(), Some(&expected), "{name}");
        assert_eq!(contenders[column].text(invalid).is_none(), *rules == Rules::Enforced, "{name}");
    }
}
