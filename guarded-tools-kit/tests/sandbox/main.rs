//! `Sandbox`, under the real bubblewrap. All that a command reaches for is the test's own.

#![cfg(target_os = "linux")]

mod confinement;
mod git;
mod limits;
#[path = "../project.rs"]
mod project;
mod system;

use guarded_tools::{CallInfo, block_on};
use guarded_tools_kit::sandbox::{Exit, Output, Sandbox};

fn run(sandbox: &Sandbox, command: &str) -> Output {
    block_on(sandbox.run(command, &CallInfo::unique())).unwrap()
}

#[track_caller]
fn succeeds(sandbox: &Sandbox, command: &str) -> String {
    let output = run(sandbox, command);
    assert_eq!(output.exit, Exit::Status(0), "{command}: {output}");
    output.text
}

#[track_caller]
fn fails(sandbox: &Sandbox, command: &str, why: &str) {
    let output = run(sandbox, command);
    assert!(output.exit != Exit::Status(0) && output.text.contains(why), "{command}: {output}");
}

/// Runs this test again in a child, after `prelude` in a shell, with `KIT_TEST` set to `value`.
fn again(prelude: &str, value: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
    let mut child = std::process::Command::new("/bin/bash");
    child.arg("-c").arg(format!(r#"{prelude}; exec "$0" --exact "$1" >/dev/null"#));
    child.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    child.env("KIT_TEST", value);
    child
}
