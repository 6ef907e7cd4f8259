//! Contained capabilities, and those that wrap others.

#![allow(dead_code)]

use std::sync::Arc;

use guarded_tools::{
    Delegate, Session, Status, ThreatModel, agent, block_on, capability, tool, toolset,
};
use serde_json::json;

use crate::support::{against, assert_has, json, report};

#[capability(permissions = "read:files", external_data = true)]
struct Folder;

#[capability(permissions = "write:files", external_data = false)]
struct Disk;

#[capability(
    permissions = "read:copy, write:copy, execute:copy",
    external_data = true,
    data_scope = "session",
    contained = "it is thrown away"
)]
struct Scratch {
    source: Option<Arc<Folder>>,
    parent: Option<Box<Self>>,
    #[cfg(any())]
    absent: Disk,
}

#[agent(permissions = "none", tools())]
struct Helper;

macro_rules! tool_with {
    ($name:ident, $permissions:literal, [$($key:tt)*], $($parameter:tt)*) => {
        #[tool(permissions = $permissions, external_data = true, $($key)*)]
        #[allow(unused_variables)]
        fn $name(#[context] scratch: &Scratch, $($parameter)*) {}
    };
}

tool_with!(run, "read, write:copy, execute:copy", [irreversible = false, data_scope = "session"], #[context] f: &Folder, url: Option<String>);
tool_with!(wider, "read, write, execute:copy", [irreversible = false],);
tool_with!(lasting, "read, write:copy, execute:copy", [irreversible = true],);
tool_with!(ambient, "read, write:copy, execute:copy", [irreversible = false, ambient = "files"],);
tool_with!(saves, "read, write:copy, execute:copy, write:files", [irreversible = false], #[context] d: &Disk);
tool_with!(aimed, "read, write:copy, execute:copy", [irreversible = false], #[arg(destination)] to: Option<String>);
tool_with!(hands_on, "read, write:copy, execute:copy", [irreversible = false], #[context] h: &Delegate<Helper>);

struct Own;

#[toolset]
impl Own {
    #[tool(
        permissions = "read, write:copy, execute:copy",
        irreversible = false,
        external_data = true
    )]
    fn method(&self, #[context] _: &Scratch) {}
}

#[agent(
    permissions = "read, write, execute",
    irreversible = true,
    external_data = true,
    tools(run, wider, lasting, ambient, saves, aimed, hands_on, own.method)
)]
struct Mixed {
    scratch: Scratch,
    folder: Folder,
    disk: Disk,
    helper: Delegate<Helper>,
    own: Own,
}

#[agent(
    permissions = "read, write:copy, execute:copy",
    external_data = true,
    autonomous = true,
    tools(run)
)]
struct Alone(Scratch, Folder);

#[test]
fn only_a_tool_with_no_other_way_to_act_is_contained() {
    let sinks = &json::<Mixed>()["chains"][0]["sinks"];
    assert_eq!(sinks.as_object().unwrap().len(), 8);
    for (tool, guard) in sinks.as_object().unwrap() {
        let (scratch, helper) = (Scratch { source: None, parent: None }, Delegate::new(|| Helper));
        let agent = Mixed { scratch, folder: Folder, disk: Disk, helper, own: Own };
        let session = Session::builder(agent).assume_external_data().build();
        let expected = if tool == "run" { Status::Done } else { Status::Pending };
        assert_eq!(block_on(session.call(tool, "{}")).status(), expected, "{tool}");
        assert_eq!(guard == "contained", tool == "run", "{tool}");
    }
}

#[test]
fn the_report_gives_the_reason_and_finds_no_way_out() {
    let model = json::<Alone>();
    assert_eq!(model["chains"].as_array().unwrap().len(), 1);
    assert_eq!(model["agent"]["capabilities"]["Scratch"]["wraps"], json!(["Folder"]));
    assert!(model["findings"].as_array().unwrap().iter().all(|it| it["severity"] != "high"));

    let report = report::<Alone>();
    assert_has(&report, "No approval, since it is **contained**: it is thrown away");
    assert_has(&report, "- `Scratch` wraps `Folder`.");
    assert_has(&report, "| Which of them run without approval? | contained, `run` |");
}

#[test]
fn a_committed_file_notices_new_containment() {
    let mut file: serde_json::Value =
        serde_json::from_str(&ThreatModel::of::<Alone>().to_json()).unwrap();
    file["tools"][0].as_object_mut().unwrap().remove("contained").unwrap();
    let message = against::<Alone>("alone.json", file.to_string()).unwrap_err();
    assert_has(&message, "`run` is now contained and never asks, because \"it is thrown away\"");
}
