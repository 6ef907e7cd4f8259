//! What a user's crate cannot easily set up: a thousand tools, and another release's report.

use super::ThreatModel;
use super::document::Document;
use super::facts::ToolFacts;
use super::markdown::seal;

const TOOL: &str = r#"{
    "name": "", "description": "Does it all.", "notes": null, "systems_accessed": [],
    "permissions": [], "capabilities": [], "data_scope": "all_users", "irreversible": false,
    "reads_external_data": false, "sink": true, "accepted_risk": null, "authorize": false,
    "preview": false, "timeout_ms": null, "at_least_one": [],
    "arguments": [{ "name": "url", "type": "string", "required": true, "destination": true }]
}"#;

/// Every tool is a sink, a reader, a writer and a way out, and every other one is a source.
fn crowd(size: usize) -> ThreatModel {
    let agent = r#"{
        "name": "Crowd", "description": "", "permissions": ["read", "write"], "capabilities": {},
        "irreversible": false, "reads_external_data": true, "autonomous": false
    }"#;
    let tools = (0..size).map(|i| {
        let mut tool: ToolFacts = serde_json::from_str(TOOL).unwrap();
        tool.name = format!("tool_{i:04}");
        tool.permissions = [format!("read:db:{i:04}"), "write:db".to_owned()].into();
        tool.reads_external_data = i % 2 == 0;
        tool
    });
    ThreatModel(Document::new(serde_json::from_str(agent).unwrap(), tools.collect(), Vec::new()))
}

#[test]
fn size_grows_with_the_tools_and_not_with_their_pairs() {
    let (small, large) = (crowd(100), crowd(1000));
    for render in [ThreatModel::to_markdown, ThreatModel::to_json] {
        assert!(render(&large).contains("tool_0999"));
        assert!(render(&large).len() < 11 * render(&small).len());
    }
}

#[test]
fn the_diagram_of_a_thousand_tools_is_small() {
    let report = crowd(1000).to_markdown();
    let diagram = report.split("```").nth(1).unwrap();
    assert!(diagram.contains("and 991 more") && diagram.len() < 1500, "{diagram}");
}

#[test]
fn a_report_in_other_words_stands_until_the_declarations_change() {
    let model = crowd(2).0;
    let report = seal::apply(&model, "# As another release would put it\n");
    assert!(seal::open(&report).unwrap().describes(&model));
    assert!(!seal::open(&report).unwrap().describes(&crowd(3).0));
    assert!(!seal::open(&report.replace("put", "say")).unwrap().describes(&model));
}
