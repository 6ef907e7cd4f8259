//! Small projects, as a user would have them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Output, root};

const TOOL: &str = r#"
#[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
pub fn tidy(path: &str) -> bool { std::fs::remove_file(path).is_ok() }
"#;

struct Project(PathBuf);

impl Project {
    /// Every project has the same flags in its configuration, so that they share their builds.
    fn new(name: &str, manifest: &str, files: &[(&str, &str)]) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("check").join(name);
        let manifest = format!(
            "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n\
             [dependencies]\nguarded-tools.path = {:?}\n{manifest}",
            root().join("guarded-tools")
        );
        let config = "[build]\ntarget-dir = '../target'\nrustflags = ['--cfg', 'configured']";
        let lock = fs::read_to_string(root().join("Cargo.lock")).unwrap();
        let common =
            [("Cargo.toml", &*manifest), ("Cargo.lock", &lock), (".cargo/config.toml", config)];
        for (path, text) in common.iter().chain(files) {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        Self(folder)
    }

    fn command(&self) -> Command {
        let mut command = crate::check(&self.0);
        command.env_remove("RUSTFLAGS");
        command
    }

    fn check(&self, arguments: &[&str]) -> Output {
        Output::of(self.command().args(arguments))
    }
}

#[test]
fn a_library_is_read_from_its_unit_tests_and_nothing_is_run() {
    let unlinked = format!("#[cfg(not(test))] {}", TOOL.replace("tidy", "hidden"));
    let test = r#"#[test] fn runs() { std::fs::write("ran", "").unwrap() }"#;
    let project = Project::new("library", "", &[("src/lib.rs", &[TOOL, &unlinked, test].concat())]);
    let output = project.check(&[]).ended_with(1);
    output.says("error: tool `tidy` reaches files\n  --> src/lib.rs:3\n");
    output.says("warning: tool `hidden` is linked into no target");
    assert!(!project.0.join("ran").exists() && !project.0.join("../target/debug").exists());
}

#[test]
fn a_capability_that_starts_a_process_needs_execute() {
    let module = |name: &str, permissions: &str| {
        format!(
            r#"mod {name} {{
                #[guarded_tools::capability(permissions = "{permissions}", external_data = false)]
                pub struct Git;
                impl Git {{ fn log(&self) -> bool {{ std::process::Command::new("git").status().is_ok() }} }}
                #[guarded_tools::tool(permissions = "{permissions}", irreversible = false, external_data = false)]
                pub fn {name}(#[context] git: &Git) -> bool {{ git.log() }}
            }}"#
        )
    };
    let main = [module("quiet", "read:git"), module("open", "execute:git"), "fn main() {}".into()];
    let output =
        Project::new("runner", "", &[("src/main.rs", &main.concat())]).check(&[]).ended_with(0);
    output.says(
        "warning: capability `runner::quiet::Git` reaches process in `log`, and has no `execute`\n  \
         --> src/main.rs:3\n",
    );
    output.says("0 errors, 1 warning.");
}

#[test]
fn a_library_for_c_is_read_beside_the_workspaces_binaries() {
    let main = "
        #[guarded_tools::tool(permissions = \"none\", irreversible = false, external_data = false)]
        fn honest() {}
        fn main() {}";
    let library = format!("{TOOL} #[cfg(not(test))] {}", TOOL.replace("tidy", "hidden"));
    let member = format!(
        "[package]\nname = 'plugin'\nedition = '2024'\n[lib]\ncrate-type = ['cdylib']\n\
         [dependencies]\nguarded-tools.path = {:?}",
        root().join("guarded-tools")
    );
    let files =
        [("src/main.rs", main), ("plugin/Cargo.toml", &member), ("plugin/src/lib.rs", &library)];
    let project = Project::new("host", "", &files);
    let manifest = project.0.join("Cargo.toml");
    let members = fs::read_to_string(&manifest)
        .unwrap()
        .replace("[workspace]", "[workspace]\nmembers = ['plugin']");
    fs::write(manifest, members).unwrap();
    for selection in [&["--workspace"][..], &["-p", "host", "-p", "plug*"]] {
        let output = project.check(selection).ended_with(1);
        output.says("error: tool `tidy` reaches files");
        output.says("warning: tool `hidden` is linked into no target");
        output.says("Checked 2 tools: 1 error, 1 warning.");
    }
}

#[test]
fn a_target_that_is_not_built_is_named() {
    let honest = format!(
        "{} fn main() {{}}",
        TOOL.replace("std::fs::remove_file(path).is_ok()", "path.is_empty()")
    );
    let escapes = format!("{TOOL} fn main() {{}}");
    let manifest = "[features]\nadmin = []\n[[bin]]\nname = 'admin'\nrequired-features = ['admin']\n\
                    [[example]]\nname = 'demo'\nrequired-features = ['admin']";
    let files =
        [("src/main.rs", &*honest), ("src/bin/admin.rs", &escapes), ("examples/demo.rs", &escapes)];
    let project = Project::new("gated", manifest, &files);
    let output = project.check(&["--workspace"]).ended_with(0);
    output.says("warning: bin `admin` of `gated` was not checked");
    output.says("pass `--features admin`");
    output.says("Not checked, since no option names them: example `demo` of `gated`.");
    let output = project.check(&["--message-format", "json"]).ended_with(0);
    assert_eq!(output.messages("unchecked-target").len(), 1);
    assert_eq!(output.messages("skipped-target")[0]["target"], "demo");

    project.check(&["--examples"]).could_not_run("example `demo` of `gated` was not checked");
    project.check(&["--features", "admin"]).ended_with(1).says("1 error, 0 warnings.");
}

#[test]
fn a_target_that_links_no_tool_names_them() {
    let project = Project::new("unlinked", "", &[("src/lib.rs", TOOL), ("tests/it.rs", "")]);
    project.check(&["--test", "it"]).could_not_run("has no tools; it does not link `tidy`");
}

#[test]
fn a_target_without_tools_does_not_pass() {
    let project =
        Project::new("empty", "", &[("src/main.rs", "use guarded_tools as _; fn main() {}")]);
    project.check(&[]).could_not_run("the target has no tools");
}

#[test]
fn a_failed_build_shows_the_compilers_error() {
    let project = Project::new("broken", "", &[("src/main.rs", "fn main() { missing() }")]);
    project.check(&[]).could_not_run("cannot find function `missing`");
}

#[test]
fn a_stripped_binary_does_not_pass() {
    let project =
        Project::new("stripped", "", &[("src/main.rs", &format!("{TOOL} fn main() {{}}"))]);
    project.check(&[]).ended_with(1);
    let binary = project.0.join("../target/guarded-tools/debug/stripped");
    assert!(Command::new("strip").arg(binary).status().unwrap().success());
    project.check(&[]).could_not_run("it is stripped of its symbols");
}

#[test]
fn another_platform_is_refused() {
    let project = Project::new("foreign", "", &[("src/lib.rs", TOOL)]);
    project.check(&["--target", "aarch64-apple-darwin"]).could_not_run("it needs Linux");
}

#[test]
fn the_users_flags_are_kept_and_the_profile_hides_nothing() {
    let main = format!("#[cfg(all(configured, feature = \"tidy\"))] {TOOL} fn main() {{}}");
    let manifest =
        "[features]\ntidy = []\n[profile.dev.package.flags]\nopt-level = 3\nstrip = true";
    let project = Project::new("flags", manifest, &[("src/main.rs", &main)]);
    project.check(&["--features", "tidy"]).ended_with(1).says("tool `tidy` reaches files");

    // The variable replaces the configuration, so the flag can now come only from it.
    fs::write(project.0.join(".cargo/config.toml"), "build.target-dir = '../target'").unwrap();
    let mut command = project.command();
    Output::of(command.arg("--all-features").env("RUSTFLAGS", "--cfg configured")).ended_with(1);
}

/// These are not in `tests/reach`, since jiff's features would spread to rmcp in the workspace.
#[test]
fn time_zones_raise_no_alarm() {
    let main = r#"
        #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
        fn by_time() -> Option<String> { Some(time::OffsetDateTime::now_local().ok()?.to_string()) }
        #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
        fn by_jiff(zone: &str, moment: &str) -> Result<String, jiff::Error> {
            let now = jiff::ZonedDateTime::now().in_tz(zone)?;
            let then: jiff::ZonedDateTime = moment.parse()?;
            Ok(format!("{now} {}", then.with_time_zone(jiff::tz::TimeZone::get(zone)?)))
        }
        fn main() {}"#;
    let manifest = "jiff = '1'\ntime = { version = '=0.3.55', features = ['local-offset'] }";
    let output = Project::new("zones", manifest, &[("src/main.rs", main)]).check(&[]).ended_with(0);
    output.says("Checked 2 tools: 0 errors, 0 warnings.");
}

#[test]
fn a_shared_library_that_cannot_be_read_is_a_warning() {
    let main = r#"
        #[link(name = "stdc++")]
        unsafe extern "C" { safe fn __cxa_get_globals() -> usize; }
        #[guarded_tools::tool(permissions = "none", irreversible = false, external_data = false)]
        fn foreign() -> usize { __cxa_get_globals() }
        fn main() {}"#;
    let output = Project::new("shared", "", &[("src/main.rs", main)]).check(&[]).ended_with(0);
    output.says("warning: tool `foreign` calls `__cxa_get_globals`, which the check cannot see");
}
