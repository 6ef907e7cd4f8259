//! Prints what each provider would be sent, for the SDKs to judge. `.ci/steps/providers.sh` runs it.

mod conversations;
#[path = "../behaviour/provider/forms.rs"]
mod forms;
#[path = "../behaviour/provider/generated/mod.rs"]
mod generated;
#[path = "../behaviour/provider/tools.rs"]
mod tools;

use std::error::Error;
use std::fs;

use guarded_tools::{Provider, Session, ToolCall, ToolInfo, block_on};
use serde_json::{Value, json};

/// Outputs that providers are particular about: a number, blanks, a `$ref`, and each kind of error.
const CALLS: [(&str, &str); 8] = [
    ("add", r#"{"a": 2, "b": 3}"#),
    ("no_arguments", ""),
    ("repeat", r#"{"text": ""}"#),
    ("repeat", r#"{"text": " "}"#),
    ("read_inbox", ""),
    ("fail", ""),
    ("add", r#"{"a": "2"}"#),
    ("unknown", ""),
];

/// Each kind that some API carries, and one that only MCP does.
const MEDIA: [&str; 9] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/heic",
    "application/pdf",
    "text/csv",
    "audio/wav",
    "video/mp4",
    "application/zip",
];

fn main() -> Result<(), Box<dyn Error>> {
    let (session, _) = tools::session();
    let call = |(n, (name, arguments))| ToolCall::new(format!("call_{n}"), name, arguments);
    let turn = block_on(session.call_all(CALLS.into_iter().enumerate().map(call)));

    let forms = Session::new(forms::Forms);
    let types = json!({ "types": MEDIA }).to_string();
    let media = block_on(forms.call_all([ToolCall::new("call_0", "download", types)]));
    let forms = Session::builder(forms::Forms).planning().build();
    let all_tools = [session.tools(), forms.tools()].concat();

    let mut export = json!({});
    for (name, provider) in [
        ("openai_responses", Provider::OpenAiResponses),
        ("openai_chat", Provider::OpenAiChat),
        ("anthropic", Provider::Anthropic),
        ("gemini", Provider::Gemini),
        ("gemini_interactions", Provider::GeminiInteractions),
        ("bedrock", Provider::Bedrock),
        ("mcp", Provider::Mcp),
    ] {
        // Alone, each tool is within the limits that a whole request shares.
        let alone = |tool: &ToolInfo| provider.definitions([tool])[0].take();
        export[name] = json!({
            "tools": provider.definitions(&all_tools),
            "non_strict_tools": provider.non_strict_definitions(&all_tools),
            "lone_tools": all_tools.iter().map(alone).collect::<Value>(),
            "media": provider.results(&media).ok_or("a call is pending")?,
            "results": provider.results(&turn).ok_or("a call is pending")?,
        });
        if provider != Provider::Mcp {
            let folder = env!("CARGO_MANIFEST_DIR");
            let response = fs::read_to_string(format!("{folder}/provider/fixtures/{name}.json"))?;
            export[name]["response"] = serde_json::from_str(&response)?;
            export[name]["echo"] = provider.parse(&response)?.messages().into();
            export[name]["requests"] = conversations::requests(provider, response.parse()?)?.into();
            export[name]["streams"] =
                (0..40).map(|seed| stream(provider, seed)).collect::<Result<_, _>>()?;
            export[name]["histories"] =
                (0..300).filter_map(|seed| history(provider, seed)).collect();
        }
    }
    println!("{export}");
    Ok(())
}

/// A turn's events, and what we make of them.
fn stream(provider: Provider, seed: u64) -> Result<Value, Box<dyn Error>> {
    let (events, mut stream) = (generated::sample(provider, seed).events, provider.stream());
    events.iter().try_for_each(|event| stream.push(event).map(drop))?;
    Ok(json!({ "events": events, "echo": stream.finish()?.messages() }))
}

/// What a sloppy response adds to the history, if `parse` takes it.
fn history(provider: Provider, seed: u64) -> Option<Value> {
    let reply = provider.parse(&generated::sloppy(provider, seed)).ok()?;
    let turn = block_on(tools::session().0.answer(&reply)).ok()?;
    Some([reply.messages(), &provider.results(&turn)?].concat().into())
}
