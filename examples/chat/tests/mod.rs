//! The whole loop, over HTTP, against a scripted server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use clap::Parser;
use guarded_tools_examples::crm::Crm;
use serde_json::{Value, json};

use crate::options::Options;

const PROVIDERS: [&str; 6] =
    ["openai-responses", "openai-chat", "anthropic", "gemini", "gemini-interactions", "bedrock"];

struct Run {
    error: Option<String>,
    screen: String,
    requests: Vec<Value>,
    crm: Crm,
}

fn serve(responses: Vec<(u16, String)>) -> (String, mpsc::Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for ((status, text), stream) in responses.into_iter().zip(listener.incoming()) {
            let mut stream = BufReader::new(stream.unwrap());
            let mut head = String::new();
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            sender.send(serde_json::from_slice(&body).unwrap()).unwrap();
            let head = "content-type: application/json\r\nconnection: close";
            write!(stream.get_mut(), "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{text}").unwrap();
        }
    });
    (url, requests)
}

/// `flags` follow the server's address on the command line.
#[tokio::main(flavor = "current_thread")]
async fn chat(provider: &str, flags: &str, typed: &str, responses: Vec<(u16, String)>) -> Run {
    let (url, requests) = serve(responses);
    let args = format!("chat --provider {provider} --model m --base-url {url} {flags}");
    let options = Options::try_parse_from(args.split_whitespace()).unwrap();
    let (crm, output) = (Crm::sample().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let error = crate::run(&options, &crm, typed.as_bytes(), output.reopen().unwrap()).await.err();
    let (screen, requests) =
        (std::fs::read_to_string(output).unwrap(), requests.try_iter().collect());
    Run { error: error.map(|error| error.to_string()), screen, requests, crm }
}

fn calls(provider: &str, id: &str, name: &str, input: Value) -> (u16, String) {
    let arguments = input.to_string();
    let item = match provider {
        "openai-responses" => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
        }
        "openai-chat" => {
            json!({"tool_calls": [{"id": id, "function": {"name": name, "arguments": arguments}}]})
        }
        "anthropic" => json!({"type": "tool_use", "id": id, "name": name, "input": input}),
        "gemini" => json!({"functionCall": {"id": id, "name": name, "args": input}}),
        "gemini-interactions" => {
            json!({"type": "function_call", "id": id, "name": name, "arguments": input})
        }
        _ => json!({"toolUse": {"toolUseId": id, "name": name, "input": input}}),
    };
    response(provider, item)
}

fn says(provider: &str, text: &str) -> (u16, String) {
    let item = match provider {
        "openai-responses" => {
            json!({"type": "message", "content": [{"type": "output_text", "text": text}]})
        }
        "openai-chat" => json!({"content": text}),
        "anthropic" => json!({"type": "text", "text": text}),
        "gemini-interactions" => {
            json!({"type": "model_output", "content": [{"type": "text", "text": text}]})
        }
        _ => json!({"text": text}),
    };
    response(provider, item)
}

fn response(provider: &str, item: Value) -> (u16, String) {
    let body = match provider {
        "openai-responses" => json!({"status": "completed", "output": [item]}),
        "openai-chat" => json!({"choices": [{"finish_reason": "stop", "message": item}]}),
        "anthropic" => json!({"stop_reason": "end_turn", "content": [item]}),
        "gemini" => json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [item]}}]}),
        "gemini-interactions" => json!({"status": "completed", "steps": [item]}),
        _ => json!({"stopReason": "end_turn", "output": {"message": {"content": [item]}}}),
    };
    (200, body.to_string())
}

fn read_then_update(provider: &str, typed: &str) -> Run {
    let responses = vec![
        calls(provider, "id_1", "read_contact", json!({"contact_id": "C-43"})),
        calls(provider, "id_2", "update_contact", json!({"contact_id": "C-43", "note": "Call."})),
        says(provider, "That is all."),
    ];
    let run = chat(provider, "", typed, responses);
    assert_eq!((&run.error, run.requests.len()), (&None, 3), "{provider}");
    run
}

#[test]
fn every_format_goes_through_a_call_an_approval_and_an_answer() {
    for provider in PROVIDERS {
        let run = read_then_update(provider, "\nNote that C-43 wants a call.\r\nY\n");
        assert_eq!(run.crm.contact("C-43").unwrap().note, "Call.", "{provider}");
        assert!(run.screen.contains("`update_contact` needs approval"), "{}", run.screen);
        assert!(run.screen.contains("model> That is all."), "{}", run.screen);

        let last = run.requests[2].to_string();
        for expected in ["wants a call.\"", "Prefers email.", "<external_data", "display_name"] {
            assert!(last.contains(expected), "{provider} lacks {expected}: {last}");
        }
        // Once in the echo of the call, once in its result.
        assert_eq!([last.matches("id_1").count(), last.matches("id_2").count()], [2, 2]);
    }
}

#[test]
fn anything_but_a_yes_changes_nothing() {
    for answer in ["n\n", "\n"] {
        let run = read_then_update("anthropic", &format!("Go.\n{answer}"));
        assert_eq!(run.crm.writes(), []);
        assert!(run.requests[2]["messages"][4].to_string().contains("user_declined"));
    }
}

#[test]
fn a_new_message_in_place_of_a_decision_interrupts_the_turn() {
    for provider in PROVIDERS {
        let run = read_then_update(provider, "Go.\nNo, write to C-42 instead.\n");
        assert_eq!(run.crm.writes(), []);
        let last = run.requests[2].to_string();
        let [result, message] =
            ["interrupted", "C-42 instead."].map(|text| last.find(text).unwrap());
        assert!(result < message && last.matches("id_2").count() == 2, "{last}");
        if provider == "bedrock" {
            assert_eq!(run.requests[2]["messages"].as_array().unwrap().len(), 5);
        }
    }
}

#[test]
fn a_write_after_the_providers_own_search_is_asked_about() {
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s_1", "content": []});
    let update = json!({"contact_id": "C-43", "note": "Call."});
    let responses = vec![
        response("anthropic", found),
        calls("anthropic", "id_1", "update_contact", update),
        says("anthropic", "Declined."),
    ];
    let run = chat("anthropic", "", "Search.\nGo on.\nn\n", responses);
    assert!(run.screen.contains("`update_contact` needs approval"), "{}", run.screen);
    assert_eq!((run.error, run.crm.writes()), (None, vec![]));
}

#[test]
fn with_a_plan_a_write_outside_it_is_refused_unasked() {
    let responses = vec![
        calls("anthropic", "id_1", "declare_plan", json!({"steps": []})),
        calls("anthropic", "id_2", "update_contact", json!({"contact_id": "C-43", "note": "Hi."})),
        says("anthropic", "I may not."),
    ];
    let run = chat("anthropic", " --plan", "Go.\n", responses);
    assert!(
        run.screen.contains("outside_plan") && !run.screen.contains("Approve?"),
        "{}",
        run.screen
    );
    assert_eq!((run.error, run.crm.writes()), (None, vec![]));
    let first = &run.requests[0];
    assert!(first["system"].as_str().unwrap().contains(guarded_tools::PLANNING_NOTICE));
    assert!(first["tools"].as_array().unwrap().iter().any(|tool| tool["name"] == "declare_plan"));
}

#[test]
fn a_small_models_slip_is_forgiven_only_when_asked_for() {
    for (flag, expected) in [("", "unknown_tool"), (" --lenient", "read_contact: done")] {
        let read =
            calls("gemini", "id_1", "default_api.read_contact", json!({"contact_id": "C-43"}));
        let run = chat("gemini", flag, "Go.\n", vec![read, says("gemini", "Done.")]);
        assert!(run.screen.contains(expected), "{}", run.screen);
        let result = &run.requests[1]["contents"][2]["parts"][0]["functionResponse"];
        assert_eq!(result["name"], "default_api.read_contact");
    }
}

#[test]
fn strict_can_be_turned_off() {
    for (flag, strict) in [("", Some(true)), (" --no-strict", None)] {
        let run = chat("anthropic", flag, "Hi.\n", vec![says("anthropic", "Hello.")]);
        assert_eq!(run.requests[0]["tools"][0]["strict"].as_bool(), strict);
    }
}

#[test]
fn only_the_first_request_of_an_answer_forces_a_call() {
    let choices = [
        "/tool_choice",
        "/generation_config/tool_choice",
        "/toolConfig/functionCallingConfig",
        "/toolConfig/toolChoice",
    ];
    let forces = |request: &Value| choices.iter().any(|at| request.pointer(at).is_some());
    for provider in PROVIDERS {
        let responses = vec![calls(provider, "id_1", "f", json!({})), says(provider, "No.")];
        let run = chat(provider, " --force-call", "Hi.\n", responses);
        assert!(run.requests.iter().map(forces).eq([true, false]), "{provider}");
    }
}

#[test]
fn a_turn_that_was_cut_off_runs_nothing() {
    let update = json!({"contact_id": "C-43", "note": "Half a"});
    let (status, body) = calls("anthropic", "id_1", "update_contact", update);
    let run =
        chat("anthropic", "", "Go.\n", vec![(status, body.replace("end_turn", "max_tokens"))]);
    assert_eq!(run.error.unwrap(), "the model's turn was cut off: max_tokens");
    assert_eq!(run.crm.writes(), []);
}

#[test]
fn a_model_that_never_stops_is_stopped() {
    let responses = vec![calls("gemini", "id_1", "no_such_tool", json!({})); crate::MAX_REQUESTS];
    let run = chat("gemini", "", "Go.\n", responses);
    assert_eq!((run.error, run.requests.len()), (None, crate::MAX_REQUESTS));
    assert!(run.screen.contains("asked too often"));
}

#[test]
fn a_model_cannot_drive_the_terminal() {
    let run = chat("bedrock", "", "Hi.\n", vec![says("bedrock", "a\u{1b}[8mb")]);
    assert!(run.screen.contains(r"model> a\u{1b}[8mb"));
}
