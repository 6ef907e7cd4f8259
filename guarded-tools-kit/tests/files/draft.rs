use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use guarded_tools_kit::files::{Draft, Options};

use crate::project::{Project, apply, assert_has, put, snapshot};

#[test]
fn an_edit_keeps_mode_line_ends_and_mark() {
    let project =
        Project::with(&[("run", "\u{feff}one\r\ntwo\r\naaa\r\n"), ("whole", "\u{feff}a\r\n")]);
    fs::set_permissions(project.at("run"), Permissions::from_mode(0o750)).unwrap();
    let (draft, before) = (project.draft(), project.snapshot());

    project.refused(draft.edit("run", "three", "x"), "`old` is not in `run`");
    project.refused(draft.edit("run", "aa", "x"), "more than once");
    draft.edit("run", "one\ntwo", "$1\n2").unwrap();
    draft.write_text("whole", "b\nc\n").unwrap();
    assert_eq!(project.snapshot(), before);

    apply(&draft);
    assert_eq!(project.text("run"), "\u{feff}$1\r\n2\r\naaa\r\n");
    assert_eq!(project.text("whole"), "\u{feff}b\r\nc\r\n");
    assert_eq!(fs::metadata(project.at("run")).unwrap().permissions().mode() & 0o7777, 0o750);
}

#[test]
fn no_write_leaves_the_copy_or_reaches_what_is_hidden() {
    let project = Project::with(&[(".gitignore", "target/"), ("src/a", "")]);
    let draft = project.draft();
    symlink(project.at(""), draft.path().join("real")).unwrap();
    let before = snapshot(&project.around);
    for path in ["../a", "real/a", ".git/hooks/pre-commit", ".env", "target/a"] {
        let advice =
            if path.contains("l/") || path.contains("..") { "leads out" } else { "off limits" };
        project.refused(draft.write(path, b"x"), advice);
        project.refused(draft.remove(path), advice);
    }
    project.refused(draft.write("src", b"x"), "not a regular file");
    project.refused(draft.remove("src"), "not empty");
    project.refused(draft.remove(""), "top folder");
    assert_eq!(snapshot(&project.around), before);
}

#[test]
fn it_outlives_a_restart_and_takes_what_it_has_not_changed() {
    let names = ["mine", "theirs", "both", "gone/a", "removed/a", "to-folder"];
    let project = Project::with(&names.map(|name| (name, "old")));
    let draft = project.draft();
    draft.write("mine", b"one").unwrap();
    draft.write("both", b"one").unwrap();
    fs::remove_dir_all(draft.path().join("removed")).unwrap();
    drop(draft);
    fs::remove_dir_all(project.at("gone")).unwrap();
    fs::remove_file(project.at("to-folder")).unwrap();
    ["theirs", "both", "new/a", "to-folder/a"].iter().for_each(|path| project.put(path, "two"));

    let folder = project.draft().folder();
    let found = folder.search(".", "", None).unwrap();
    assert_eq!(found, "both:1:one\nmine:1:one\nnew/a:1:two\ntheirs:1:two\nto-folder/a:1:two\n");
    assert_eq!(folder.list("", Some("{gone,removed}")).unwrap(), "[No files.]");
}

#[test]
fn two_handles_share_one_draft() {
    let project = Project::with(&[("a", "1")]);
    let (one, other) = (project.draft(), project.draft());
    one.write("a", b"2").unwrap();
    apply(&other);
    one.write("a", b"3").unwrap();
    assert_has(&apply(&one), "-2\n");
}

#[test]
fn discarding_takes_the_users_version() {
    let project = Project::with(&[("src/a", "a"), ("src/b", "b"), ("c", "c")]);
    let draft = project.draft();
    fs::remove_dir_all(draft.path().join("src")).unwrap();
    put(&draft.path().join("new/d"), "d");
    draft.discard("src/a").unwrap();
    assert_eq!(draft.folder().list("", None).unwrap(), "c\nnew/\nnew/d\nsrc/\nsrc/a\n");
    for locked in ["new", ""] {
        fs::set_permissions(draft.path().join(locked), Permissions::from_mode(0o0)).unwrap();
    }
    draft.discard("").unwrap();
    assert_eq!(snapshot(&draft.path()), project.snapshot());
    assert_eq!(draft.diff().unwrap(), "The draft has no changes to apply.\n");
}

#[test]
fn a_wrong_place_or_size_is_refused_and_nothing_is_lost() {
    let project = Project::with(&[("a", "12345"), ("b", ""), (".env", &"x".repeat(100))]);
    let (state, before) = (project.around.join("state"), snapshot(&project.around));
    let error = |result: std::io::Result<Draft>| result.unwrap_err().to_string();
    assert_has(&error(Draft::open(project.at(""), project.at("state"))), "inside the other");
    assert_has(
        &error(Draft::open(project.at(""), project.around.join("project-keys"))),
        "holds other files",
    );
    assert_eq!(snapshot(&project.around), before);

    assert_has(
        &error(Options::new().max_files(1).draft(project.at(""), &state)),
        "more than 1 files",
    );
    assert_has(
        &error(Options::new().max_bytes(4).draft(project.at(""), &state)),
        "more than 4 bytes",
    );
    assert!(snapshot(&state.join("copy")).is_empty());
    Options::new().max_files(2).max_bytes(5).draft(project.at(""), &state).unwrap();
    assert_has(&error(Draft::open(project.around.join("project-keys"), &state)), "another folder");
}

#[test]
fn a_fresh_copy_keeps_the_files_times_and_a_discarded_file_is_new() {
    let project = Project::with(&[("api.proto", "a"), ("api.c", "b")]);
    let then = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    fs::File::open(project.at("api.proto")).unwrap().set_modified(then).unwrap();
    let draft = project.draft();
    let time = || fs::metadata(draft.path().join("api.proto")).unwrap().modified().unwrap();
    assert_eq!(time(), then);
    draft.discard("api.proto").unwrap();
    assert!(time() > then);
    draft.discard("").unwrap();
    assert_eq!(time(), then);
}

#[test]
fn discarding_a_path_that_is_nowhere_fails() {
    let project = Project::with(&[("src/a.rs", "a")]);
    let draft = project.draft();
    draft.write("src/a.rs", b"changed").unwrap();
    for path in ["src/*.rs", "a.rs"] {
        project.refused(draft.discard(path), "nothing was discarded");
    }
    assert_has(&draft.diff().unwrap(), "+changed");
}
