use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use guarded_tools::{Agent, ThreatModel};
use serde_json::Value;

pub fn json<A: Agent>() -> Value {
    serde_json::from_str(&ThreatModel::of::<A>().to_json()).unwrap()
}

/// Runs `test` with `GUARDED_TOOLS` set to `value`, and as if outside CI where that matters.
pub fn with_switch(value: &str, test: impl FnOnce()) {
    match value {
        "overwrite" => with_variables(&[("GUARDED_TOOLS", value), ("CI", "")], test),
        _ => with_variables(&[("GUARDED_TOOLS", value)], test),
    }
}

/// Runs `test` here if the environment has these values, else in a process of its own.
pub fn with_variables(variables: &[(&str, &str)], test: impl FnOnce()) {
    if variables.iter().all(|(name, value)| env::var(name).unwrap_or_default() == *value) {
        return test();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]).envs(variables.iter().copied());
    let output = String::from_utf8(child.output().unwrap().stdout).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}

/// What `assert_matches` panics with.
pub fn verdict<A: Agent>(path: &Path) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(|| ThreatModel::of::<A>().assert_matches(path)))
        .map_err(|panic| *panic.downcast().unwrap())
}

/// The verdict on a file with this content, which must be left as it is.
pub fn against<A: Agent>(name: &str, content: impl AsRef<[u8]>) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, &content).unwrap();
    let verdict = verdict::<A>(&path);
    assert_eq!(fs::read(&path).unwrap(), content.as_ref());
    verdict
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

pub fn report<A: Agent>() -> String {
    ThreatModel::of::<A>().to_markdown()
}

/// The summary's answer to `question`.
#[track_caller]
pub fn answer<A: Agent>(question: &str) -> String {
    let (report, start) = (report::<A>(), format!("| {question} | "));
    let row = report.lines().find_map(|line| line.strip_prefix(&start)?.strip_suffix(" |"));
    row.unwrap_or_else(|| panic!("no {question:?} in:\n{report}")).to_owned()
}

/// What `rule` found, each as "severity tool subject".
pub fn found<A: Agent>(rule: &str) -> Vec<String> {
    let model = json::<A>();
    assert!(model["rules"].as_array().unwrap().iter().any(|known| known == rule));
    let line = |finding: &Value| {
        let parts = ["severity", "tool", "subject"].map(|key| finding[key].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let findings = model["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["rule"] == rule).map(line).collect()
}

/// The lines under one title of a failure's message.
pub fn under(title: &str, message: &str) -> String {
    let section = message.lines().skip_while(|line| *line != title).skip(1);
    section.take_while(|line| line.starts_with("  - ")).collect::<Vec<_>>().join("\n")
}
