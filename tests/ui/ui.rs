//! Each `NAME.rs` in the folders here has a mistake, `NAME.stderr` is what the compiler says, and
//! `NAME.pass.rs` is the same program mended.
//!
//! `TRYBUILD=overwrite cargo test --test ui` rewrites the snapshots.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

/// The compiler whose text the snapshots hold.
const TOOLCHAIN: &str = include_str!("toolchain").trim_ascii();
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

const CHECKED: &[&str] =
    &["authority", "declarations", "delegates", "inputs", "several", "toolsets"];
const BUILT: &[&str] = &["forgery"];

/// With no passing case in the suite, trybuild runs `cargo check`.
#[test]
fn mistakes_fail_cargo_check() {
    suite(CHECKED, &[]);
}

/// With a passing case in the suite, trybuild runs `cargo build`.
#[test]
fn forgeries_fail_the_build_and_mended_programs_pass() {
    suite(BUILT, &[mended_programs()]);
}

/// The checks must stay within the compiler's limit on the steps of a constant.
#[test]
#[ignore = "slow; CI runs it"]
fn an_agent_of_a_thousand_tools_compiles() {
    let names: Vec<String> = (0..1000).map(|i| format!("look_up_record_{i}")).collect();
    let tools = names.iter().map(|name| {
        format!(
            r#"#[tool(permissions = "read:crm:{name}", irreversible = false, external_data = true)]
            fn {name}(#[context] _: &Clock, #[arg(max_len = 8)] id: String) -> String {{ id }}"#
        )
    });
    let (tools, list) = (tools.collect::<Vec<_>>().join("\n"), names.join(", "));
    let program = format!(
        r##"use guarded_tools::*;
        #[capability(permissions = "none")]
        struct Clock;
        {tools}
        #[agent(permissions = "read:crm", external_data = true, autonomous = true, tools({list}))]
        struct Large(Clock);
        fn main() {{
            assert_eq!(Large::tools().len(), 1000);
            let session = Session::new(Large(Clock));
            let outcome = block_on(session.call("look_up_record_999", r#"{{"id":"C-42"}}"#));
            assert!(outcome.text().contains("C-42"));
        }}"##
    );
    trybuild::TestCases::new().pass(scratch_file(Path::new("thousand_tools.rs"), &program));
}

#[test]
fn one_mistake_gives_one_error() {
    for snapshot in
        files(&["authority", "declarations", "delegates", "inputs", "toolsets"], ".stderr")
    {
        let text = read(&snapshot);
        let count = |level| text.lines().filter(|line| line.starts_with(level)).count();
        assert_eq!((count("error"), count("warning")), (1, 0), "{}", snapshot.display());
    }
}

/// The compiler quotes the standard library only where the `rust-src` component is installed.
#[test]
fn snapshots_do_not_point_into_the_standard_library() {
    for snapshot in files(&[CHECKED, BUILT].concat(), ".stderr") {
        assert!(!read(&snapshot).contains("$RUST"), "{}", snapshot.display());
    }
}

#[test]
fn the_readme_quotes_its_case() {
    let readme = read("../../README.md");
    let first = |language| readme.split("```").find_map(|block| block.strip_prefix(language));
    assert!(read("authority/readme.rs").contains(first("rust").unwrap()));

    // The README wraps the message.
    let message = first("text").unwrap().trim().replace('\n', " ");
    assert_eq!(read("authority/readme.stderr").lines().next(), Some(&*message));
}

fn suite(failing: &[&str], passing: &[PathBuf]) {
    let mut failing = files(failing, ".rs");
    failing.retain(|case| !case.to_string_lossy().ends_with(".pass.rs"));

    // Another compiler words its errors differently. There each case must still fail, and what it
    // says is written beside a copy of it.
    if !is_pinned_compiler() {
        if env::var_os("TRYBUILD").is_none_or(|mode| mode != "overwrite") {
            return rerun_overwriting();
        }
        failing = failing.iter().map(|case| scratch_file(case, &read(case))).collect();
    }
    let cases = trybuild::TestCases::new();
    failing.iter().for_each(|case| cases.compile_fail(case));
    passing.iter().for_each(|case| cases.pass(case));
}

fn is_pinned_compiler() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap().stdout;
    version.starts_with(format!("rustc {TOOLCHAIN} ").as_bytes())
}

/// trybuild takes its mode from the environment, which only a new process can safely be given.
fn rerun_overwriting() {
    let mut rerun = Command::new(env::current_exe().unwrap());
    rerun.args(["--exact", thread::current().name().unwrap()]).env("TRYBUILD", "overwrite");
    let output = rerun.output().unwrap();
    let passed = String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed");
    assert!(passed, "{}", String::from_utf8_lossy(&output.stderr));
}

/// One program with every mended case as a module, so that only one binary is linked.
fn mended_programs() -> PathBuf {
    // Only on the pinned compiler, since a later one may bring new lints.
    let mut program = String::from(if is_pinned_compiler() { "#![deny(warnings)]\n" } else { "" });
    let mut main = String::new();
    for (i, case) in files(&[CHECKED, BUILT].concat(), ".pass.rs").iter().enumerate() {
        let path = std::path::absolute(case).unwrap();
        program +=
            &format!("mod case{i} {{ include!({path:?}); pub fn run_main() {{ main() }} }}\n");
        main += &format!("case{i}::run_main();\n");
    }
    scratch_file(Path::new("mended.rs"), &format!("{program}fn main() {{\n{main}}}\n"))
}

fn files(folders: &[&str], ending: &str) -> Vec<PathBuf> {
    let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(ending));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn scratch_file(name: &Path, text: &str) -> PathBuf {
    let path = Path::new(SCRATCH).join("ui").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}
