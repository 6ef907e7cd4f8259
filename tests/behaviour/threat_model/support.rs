use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use guarded_tools::{Agent, ThreatModel};
use serde_json::Value;

pub fn json<A: Agent>() -> Value {
    serde_json::from_str(&ThreatModel::of::<A>().to_json()).unwrap()
}

/// Runs `test` with `GUARDED_TOOLS` set to `value`: here if it is, else in a process of its own.
pub fn with_switch(value: &str, test: impl FnOnce()) {
    if env::var("GUARDED_TOOLS").unwrap_or_default() == value {
        return test();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]).env("GUARDED_TOOLS", value);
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
