//! The same call to an agent with one tool and to one with a thousand.

use std::hint::black_box;

use guarded_tools::{Agent, Session, agent, tool};
use guarded_tools_bench::guarded::session;
use guarded_tools_bench::table;
use guarded_tools_bench::timing::{Job, interleave, job, ready};

seq_macro::seq!(N in 000..1000 {
    #(
        #[tool(permissions = "read", irreversible = false, external_data = false)]
        fn tool_~N(#[arg(max_len = 32)] id: String) -> String {
            id
        }
    )*

    #[agent(permissions = "read", tools(#(tool_~N,)*))]
    struct Thousand;
});

#[agent(permissions = "read", tools(tool_000))]
struct One;

fn main() {
    let (one, thousand) = (session(One).build(), session(Thousand).build());
    let (names, jobs): (Vec<_>, Vec<_>) = [
        ("the only tool", call(&one, "tool_000")),
        ("the first of 1,000", call(&thousand, "tool_000")),
        ("the last of 1,000", call(&thousand, "tool_999")),
    ]
    .into_iter()
    .unzip();
    let times = interleave(jobs);
    table::header("a call to", ["time", "ratio"]);
    for (name, time) in names.iter().zip(&times) {
        table::row(name, [table::time(time.nanos), format!("{:.2}", time.ratio)]);
    }
}

fn call<'a>(session: &'a Session<impl Agent>, tool: &'a str) -> Job<'a> {
    let call = move || ready(session.call(black_box(tool), black_box(r#"{"id":"C-4217"}"#)));
    assert_eq!(call().text(), "C-4217");
    job(call)
}
