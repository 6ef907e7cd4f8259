//! The `tracing` feature. It has a process to itself, since `tracing` caches for all threads
//! whether anyone listens.

use std::io::pipe;
use std::sync::{Arc, Mutex};

use guarded_tools::{
    Conversation, ErrorKind, Provider, ScriptedModel, ScriptedTurn, Session, agent, block_on, tool,
};
use tracing_subscriber::fmt::format::FmtSpan;

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn greet(name: String) -> String {
    tracing::info!("inside");
    name
}

#[agent(permissions = "none", tools(greet))]
struct Greeter;

fn logged(work: impl FnOnce()) -> String {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let (reader, writer) = pipe().unwrap();
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let format = format.with_ansi(false);
    let subscriber = format.with_span_events(FmtSpan::CLOSE).with_writer(Arc::new(writer)).finish();
    tracing::subscriber::with_default(subscriber, work);
    std::io::read_to_string(reader).unwrap()
}

#[test]
fn each_call_has_a_span_without_the_models_text() {
    let log = logged(|| {
        let session = Session::new(Greeter);
        let _ = block_on(session.call("greet", r#"{"name":"s3cret"}"#));
        let _ = block_on(session.call("s3cret", "{}"));
    });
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

#[test]
fn a_request_has_a_chat_span_without_its_text() {
    let log = logged(|| {
        let model = ScriptedModel::new(Provider::Gemini).named("m");
        let model = model.fail(ErrorKind::Overloaded).then(ScriptedTurn::say("s3cret").usage(7, 3));
        let chat = Conversation::new(Greeter, model);
        assert!(block_on(chat.send("s3cret")).is_err() && block_on(chat.resume()).is_ok());
    });
    let start = concat!(
        r#"otel.name=chat m otel.kind="client" gen_ai.operation.name="chat" "#,
        r#"gen_ai.provider.name="gcp.gemini" gen_ai.request.model="m""#,
    );
    for end in [
        r#"otel.status_code="error" error.type=Overloaded"#,
        "gen_ai.usage.input_tokens=7 gen_ai.usage.output_tokens=3 gen_ai.usage.cache_read.input_tokens=0",
    ] {
        assert!(log.contains(&format!("}}:chat{{{start} {end}}}: close")), "{log}");
    }
    assert!(log.starts_with("invoke_agent{") && !log.contains("s3cret"), "{log}");
}
