//! Which tools are a way out for data.

#![allow(dead_code, unused_variables)]

use guarded_tools::{agent, tool};
use serde_json::json;

use crate::studio::{Tracker, define};
use crate::support::{answer, assert_has, json, report};
use crate::workbench::{read_file, run_command, write_file};

const LEAK: &str = "Through which could data leak?";
const UNASKED: &str = "Which of those run without approval?";

#[test]
fn a_command_is_a_way_out() {
    #[agent(permissions = "read, execute", external_data = true, tools(read_file, run_command))]
    struct Coder;

    assert_eq!(answer::<Coder>(LEAK), "`run_command`");
    assert_eq!(answer::<Coder>(UNASKED), "none");
    let leak = &json::<Coder>()["chains"][1];
    assert_eq!(leak["readers"], json!(["read_file"]));
    assert_eq!(leak["sinks"], json!({ "run_command": "approval_or_permit" }));
    assert_has(&report::<Coder>(), "| `run_command` | by a program that it runs |");
}

#[test]
fn a_command_needs_no_reader() {
    #[agent(permissions = "execute", external_data = true, tools(run_command))]
    struct Shell;

    assert_eq!(answer::<Shell>(LEAK), "`run_command`");
    assert_has(&report::<Shell>(), "**Readers:** whatever a tool executes.");
}

#[test]
fn ambient_network_is_a_way_out_and_a_sink() {
    #[agent(permissions = "read", external_data = true, tools(read_file, define))]
    struct Reader;

    assert_eq!(answer::<Reader>(LEAK), "`define`");
    assert_eq!(answer::<Reader>(UNASKED), "none");
    for chain in json::<Reader>()["chains"].as_array().unwrap() {
        assert_eq!(chain["sinks"], json!({ "define": "approval_after_external_data" }));
    }
    assert_has(&report::<Reader>(), "pass its arguments on, over the network");
}

#[test]
fn a_reader_with_no_arguments_carries_nothing_out() {
    #[tool(permissions = "read", irreversible = false, external_data = true, ambient = "network")]
    fn weather() {}
    #[agent(permissions = "read", external_data = true, tools(read_file, weather))]
    struct Reader;

    assert_eq!(answer::<Reader>(LEAK), "none");
    assert_eq!(json::<Reader>()["chains"], json!([]));
}

#[test]
fn ambient_process_is_a_way_out_and_ambient_files_a_reader() {
    #[tool(
        permissions = "write:pdf",
        irreversible = false,
        external_data = false,
        ambient = "process"
    )]
    fn convert(page: u8) {}
    #[tool(permissions = "none", irreversible = false, external_data = false, ambient = "files")]
    fn settings() {}
    #[agent(permissions = "write", external_data = true, tools(convert, settings))]
    struct Printer;

    let leak = &json::<Printer>()["chains"][1];
    assert_eq!(leak["readers"], json!(["settings"]));
    assert_eq!(leak["sinks"], json!({ "convert": "approval_after_external_data" }));
}

#[test]
fn an_imported_tool_hands_its_arguments_to_its_server() {
    #[agent(permissions = "read", external_data = true, tools(read_file, tracker.search_issues))]
    struct Triage {
        tracker: Tracker,
    }

    assert_eq!(answer::<Triage>(LEAK), "`search_issues`");
    assert_eq!(answer::<Triage>(UNASKED), "none");
    assert_has(&report::<Triage>(), "| `search_issues` | to another party's MCP server |");
}

#[test]
fn the_answer_is_none_only_if_no_tool_is_a_way_out() {
    #[tool(permissions = "send:chat", irreversible = true, external_data = false)]
    fn post() {}
    #[agent(permissions = "read, write", external_data = true, tools(read_file, write_file))]
    struct Editor;
    #[agent(permissions = "send", irreversible = true, external_data = true, tools(post))]
    struct NoReader;
    #[agent(permissions = "send", irreversible = true, tools(post))]
    struct NoSource;

    assert_eq!(answer::<Editor>(LEAK), "none");
    assert_has(&report::<Editor>(), "through `write_file`, if outsiders can read what is written");
    assert_eq!(answer::<NoReader>(LEAK), "`post`, but only the conversation: no tool reads data");
    assert_eq!(answer::<NoSource>(LEAK), "`post`, but no external data can steer the model");
}
