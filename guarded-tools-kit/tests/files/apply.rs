use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use guarded_tools_kit::files::Options;

use crate::project::{Project, SECRET, apply, assert_has, put, snapshot};

#[test]
fn the_preview_has_every_change_and_that_is_applied() {
    let names = ["edited", "old/deleted", "tool", "touched", "to-folder", "to-file/deep/a"];
    let project = Project::with(&names.map(|name| (name, "one\ntwo\n")));
    let draft = project.draft();
    let at = |path| draft.path().join(path);
    // The size stays the same, and no time passes.
    put(&at("edited"), "one\n2.0\n");
    put(&at("touched"), "one\ntwo\n");
    put(&at("image"), [0, 1, 2, 0xff]);
    put(&at("new\nline"), "text");
    fs::remove_dir_all(at("old")).unwrap();
    fs::remove_dir_all(at("to-file")).unwrap();
    put(&at("to-file"), "");
    fs::remove_file(at("to-folder")).unwrap();
    put(&at("to-folder/a"), "");
    fs::set_permissions(at("tool"), Permissions::from_mode(0o4777)).unwrap();
    symlink("../edited", at("to-folder/link")).unwrap();

    let preview = apply(&draft);
    let expected = r#"Apply the changes to 10 files:
  changed edited (+1 -1)
  new     image (binary, 4 bytes)
  new     "new\nline" (+1 -0)
  deleted old/deleted
  new     to-file
  deleted to-file/deep/a
  deleted to-folder
  new     to-folder/a
  new     to-folder/link (link, to ../edited)
  changed tool (now executable)

=== edited
@@ -1,2 +1,2 @@
 one
-two
+2.0

=== "new\nline"
@@ -0,0 +1 @@
+text
\ No newline at end of file

SHA-256 of the changes: "#;
    assert_eq!(&preview[..preview.len() - 64], expected);
    assert_eq!(project.snapshot(), snapshot(&draft.path()));
    assert_eq!(fs::metadata(project.at("tool")).unwrap().permissions().mode() & 0o7102, 0o100);
    project.refused(draft.original().preview(), "no changes");
}

#[test]
fn a_summary_is_bound_to_what_it_does_not_show() {
    let project = Project::with(&[]);
    let draft = project.draft();
    draft.write("a-long", "line\n".repeat(50_000).as_bytes()).unwrap();
    draft.write("short", b"echo a line of a script\n\0\xff\necho another line\n").unwrap();
    let preview = draft.original().preview().unwrap();
    assert_has(&preview, "a-long (+50000 -0, NOT SHOWN)");
    assert_has(&preview, "+echo another line");
    assert!(preview.len() < 1000);

    draft.write("a-long", "evil\n".repeat(50_000).as_bytes()).unwrap();
    project.refused(draft.original().apply(&preview), "changed after it was shown");
    assert!(project.snapshot().is_empty());
}

#[test]
fn what_is_hidden_or_leads_out_is_never_applied() {
    let project = Project::with(&[
        (".gitignore", "target/\nlocal\n"),
        (".env", SECRET),
        ("local", SECRET),
        (".git/HEAD", ""),
    ]);
    let draft =
        Options::new().show(".git").draft(project.at(""), project.around.join("state")).unwrap();
    let at = |path| draft.path().join(path);
    for path in
        [".git/hooks/pre-commit", ".git/HEAD", "a/.GIT./config", ".env", "local", "target/out"]
    {
        put(&at(path), "planted");
    }
    put(&at(".gitignore"), "");
    for (link, target) in [
        ("up", "../project-keys"),
        ("root", "/"),
        ("via", "here/.."),
        ("secret", ".env"),
        ("hooks", ".git/hooks"),
    ] {
        symlink(target, at(link)).unwrap();
    }

    let mut expected = project.snapshot();
    expected.insert(".gitignore".into(), Vec::new());
    let preview = apply(&draft);
    assert_eq!(project.snapshot(), expected);
    assert_has(&preview, "Apply the changes to 1 file:");
    assert_has(&preview, "Not applied:\n  .env (ignored or off limits)\n");
    assert_has(&preview, "  target (ignored or off limits)\n  up (a link that may lead out");

    // No rule hides `local` now, and the model has still not read the user's.
    project.refused(draft.original().preview(), "in their place:\n  local\n");
}

#[test]
fn a_folder_with_a_hidden_file_is_not_replaced() {
    let project = Project::with(&[("conf/a", ""), ("conf/.env", SECRET)]);
    let draft = project.draft();
    fs::remove_dir_all(draft.path().join("conf")).unwrap();
    draft.write("conf", b"").unwrap();
    project.refused(draft.original().preview(), "\n  conf\n");
    draft.remove("conf").unwrap();
    apply(&draft);
    assert_eq!(project.text("conf/.env"), SECRET);
    assert!(!project.at("conf/a").exists());
}

#[test]
fn a_file_that_the_user_has_changed_stops_everything() {
    let project = Project::with(&[
        ("a", "old"),
        ("b", "old"),
        ("c", "old"),
        ("other", "old"),
        ("d/e", "old"),
    ]);
    let draft = project.draft();
    ["a", "b", "new", "d/new"].iter().for_each(|path| draft.write(path, b"model").unwrap());
    draft.remove("c").unwrap();
    let preview = draft.original().preview().unwrap();
    ["b", "c", "new", "other"].iter().for_each(|path| project.put(path, "ada"));
    fs::remove_dir_all(project.at("d")).unwrap();
    symlink("../project-keys", project.at("d")).unwrap();

    let before = snapshot(&project.around);
    project.refused(
        draft.original().apply(&preview),
        "\n  b\n  c\n  d/new\n  new\nCall discard_changes",
    );
    assert_eq!(snapshot(&project.around), before);

    ["b", "c", "d", "new"].iter().for_each(|path| draft.discard(path).unwrap());
    assert_eq!(draft.folder().read("b", 10).unwrap(), b"ada");
    apply(&draft);
    assert_eq!(
        ["a", "b", "c", "other"].map(|path| project.text(path)),
        ["model", "ada", "ada", "ada"]
    );
}

#[test]
fn a_tools_cache_does_not_push_the_real_changes_out_of_the_preview() {
    let project = Project::with(&[("src/app.py", "a\n")]);
    let draft = project.draft();
    (0..300).for_each(|n| put(&draft.path().join(format!(".cache/{n}")), "x\n".repeat(200)));
    draft.write("src/app.py", "changed\n".repeat(200).as_bytes()).unwrap();
    draft.write("src/new.py", "added\n".repeat(200).as_bytes()).unwrap();
    let preview = draft.original().preview().unwrap();
    assert_has(&preview, "changed src/app.py (+200 -1)\n  new     src/new.py (+200 -0)\n");
    assert_has(&preview, "NOT SHOWN");
}

#[test]
fn nothing_is_applied_to_a_folder_that_has_been_replaced() {
    let project = Project::with(&[("a", "old")]);
    let draft = project.draft();
    draft.write("a", b"new").unwrap();
    let (approved, moved) = (draft.original().preview().unwrap(), project.around.join("moved"));
    fs::rename(project.at(""), &moved).unwrap();
    project.put("a", "old");
    project.refused(draft.original().apply(&approved), "moved or replaced the folder");
    assert_eq!(fs::read(moved.join("a")).unwrap(), b"old");

    apply(&project.draft());
    assert_eq!(project.text("a"), "new");
}
