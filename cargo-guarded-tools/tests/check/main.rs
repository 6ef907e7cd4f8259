//! Runs `cargo guarded-tools check` on real builds. `.ci/steps/check.sh` runs these tests.

mod examples;
mod fixtures;
mod projects;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn check(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-guarded-tools"));
    command.current_dir(folder).args(["guarded-tools", "check"]);
    // Each crate is built once, so an incremental cache would only cost time.
    command.env("CARGO_INCREMENTAL", "0");
    command
}

/// With both packages and all features each time, cargo builds every dependency once.
fn check_here(arguments: &[&str]) -> Output {
    let packages = ["-p", "guarded-tools-examples", "-p", "guarded-tools-reach"];
    Output::of(check(root()).args(packages).args(["--all-features", "--locked"]).args(arguments))
}

impl Output {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn ended_with(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    fn says(&self, text: &str) {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
    }

    #[track_caller]
    fn could_not_run(self, cause: &str) {
        let Self { stdout, stderr, .. } = self.ended_with(2);
        assert!(stderr.contains(cause) && stdout.is_empty(), "no `{cause}` in:\n{stderr}{stdout}");
    }

    fn messages(&self, reason: &str) -> Vec<Value> {
        let messages = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        messages.filter(|message| message["reason"] == reason).collect()
    }
}
