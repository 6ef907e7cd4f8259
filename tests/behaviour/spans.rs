//! The `tracing` feature. It has a process to itself, since `tracing` caches for all threads
//! whether anyone listens.

use std::io::{Read, pipe};
use std::sync::Arc;

use guarded_tools::{Session, agent, block_on, tool};
use tracing_subscriber::fmt::format::FmtSpan;

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn greet(name: String) -> String {
    tracing::info!("inside");
    name
}

#[agent(permissions = "none", tools(greet))]
struct Greeter;

#[test]
fn each_call_has_a_span_without_the_models_text() {
    let (mut reader, writer) = pipe().unwrap();
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let format = format.with_ansi(false);
    let subscriber = format.with_span_events(FmtSpan::CLOSE).with_writer(Arc::new(writer)).finish();
    tracing::subscriber::with_default(subscriber, || {
        let session = Session::new(Greeter);
        let _ = block_on(session.call("greet", r#"{"name":"s3cret"}"#));
        let _ = block_on(session.call("s3cret", "{}"));
    });

    let mut log = String::new();
    reader.read_to_string(&mut log).unwrap();
    let greet = concat!(
        r#"agent="Greeter" tool="greet" otel.name=execute_tool greet "#,
        r#"gen_ai.operation.name="execute_tool" gen_ai.tool.name="greet" gen_ai.tool.type="function""#,
    );
    let unknown = concat!(
        r#"agent="Greeter" otel.name=execute_tool gen_ai.operation.name="execute_tool" "#,
        r#"gen_ai.tool.type="function" status="refused" reason="unknown_tool" "#,
        r#"otel.status_code="error" error.type="unknown_tool""#,
    );
    let expected = [
        format!("tool_call{{{greet}}}: inside"),
        format!(r#"tool_call{{{greet} status="done"}}: close"#),
        format!("tool_call{{{unknown}}}: close"),
    ];
    assert_eq!(log.lines().collect::<Vec<_>>(), expected);
}
