//! The two lists of tools in `tests/reach`.

use std::fs;

use serde_json::json;

use crate::{check_here, root};

/// Counted in the source, so that a tool which the check overlooks fails a test.
fn tools_in(binary: &str) -> usize {
    let files = fs::read_dir(root().join("tests/reach/src/bin").join(binary)).unwrap();
    let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    texts.map(|text| text.matches("#[tool(").count()).sum()
}

#[test]
fn each_escape_is_found() {
    let output = check_here(&["--bin=escapes", "--message-format=json"]).ended_with(1);
    let (tools, errors) = (output.messages("checked-tool"), output.messages("undeclared-reach"));
    assert_eq!(tools.len(), tools_in("escapes"));
    let names = tools.iter().map(|tool| tool["tool"].as_str().unwrap());
    let is_found = |name: &str| {
        let (kind, _) = name.split_once('_').unwrap();
        errors.iter().any(|error| error["tool"] == name && error["kind"] == kind)
    };
    assert_eq!(names.filter(|name| !is_found(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_report_has_the_place_the_chain_and_the_mend() {
    let file = "tests/reach/src/bin/escapes/language.rs";
    let source = fs::read_to_string(root().join(file)).unwrap();
    let line = source.lines().position(|line| line.contains("fn network_by_helpers")).unwrap() + 1;
    let output = check_here(&["--bin=escapes"]).ended_with(1);
    output.says(&format!(
        "error: tool `network_by_helpers` reaches network\n  --> {file}:{line}\n   \
         = network_by_helpers → enrich → std::net::tcp::TcpStream::connect → … → "
    ));
    output.says("a `#[capability]` that the tool takes, or declare `ambient = \"network\"`\n");
    output.says("= environment_in_authorize (authorize) → is_admin → std::env::var_os\n");
    output.says("= files_in_preview (preview) → contents → ");
    output.says("= files_in_check (check) → exists → ");
    assert!(!output.stdout.contains("`network_beside_a_declared_kind` reaches files"));
}

#[test]
fn honest_tools_raise_no_alarm() {
    let output = check_here(&["--bin=honest"]).ended_with(0);
    output.says(&format!("Checked {} tools: 0 errors, 1 warning.", tools_in("honest")));
    output.says("warning: tool `declares_too_much` declares `ambient = \"network\"`");
}

#[test]
fn the_table_says_what_each_method_reaches() {
    let output = check_here(&["--bin=honest", "--message-format=json"]).ended_with(0);
    let table = output.messages("capability");
    let reach = |capability: &str, method: &str| {
        table.iter().find(|row| row["capability"] == capability).unwrap()["methods"][method].clone()
    };
    assert_eq!(reach("guarded_tools_reach::Disk", "write"), json!(["files"]));
    assert_eq!(reach("guarded_tools_reach::Disk", "depth"), json!([]));
    assert_eq!(reach("guarded_tools_reach::Web", "later"), json!(["network"]));
    assert_eq!(reach("dyn guarded_tools_reach::Mailer", "Smtp::send"), json!(["network"]));
}
