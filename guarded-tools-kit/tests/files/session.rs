//! The tools behind the guard.

use guarded_tools::{Decision, Outcome, Session, Status, agent, block_on, tool};
use guarded_tools_kit::files::{self, Draft, Folder, Original};

use crate::project::{Project, assert_has};

#[agent(
    permissions = "read:files, write:draft, write:files, delete:files",
    irreversible = true,
    external_data = true,
    tools(
        files::read_file,
        files::edit_file,
        files::write_file,
        files::show_changes,
        files::apply_changes
    )
)]
struct Editor(Folder, Original, Draft);

fn approve(session: &Session<Editor>, pending: &Outcome) -> Outcome {
    let turn = block_on(session.resolve(pending.approval().unwrap().id(), Decision::approve()));
    turn.unwrap().outcomes()[0].clone()
}

#[test]
fn only_the_diff_asks_and_a_changed_one_asks_again() {
    let project = Project::with(&[("a", "one\n")]);
    let draft = project.draft();
    let session = Session::new(Editor(draft.folder(), draft.original(), draft.clone()));
    let call = |tool, arguments| block_on(session.call(tool, arguments));

    assert_has(call("apply_changes", "{}").text(), "no changes");
    assert_has(call("read_file", r#"{"path": "a"}"#).text(), "1\tone");
    assert_eq!(
        call("edit_file", r#"{"path": "a", "old": "one", "new": "two"}"#).status(),
        Status::Done
    );
    assert_has(call("show_changes", "{}").text(), "-one\n+two\n");

    let pending = call("apply_changes", "{}");
    assert_has(&pending.approval().unwrap().to_string(), "+two");
    draft.write("a", b"three\n").unwrap();
    let again = approve(&session, &pending);
    assert_eq!(project.text("a"), "one\n");
    assert_has(&again.approval().unwrap().to_string(), "+three");
    assert_eq!(approve(&session, &again).status(), Status::Done);
    assert_eq!(project.text("a"), "three\n");
}

#[test]
fn nothing_is_applied_without_an_approved_preview() {
    let project = Project::with(&[]);
    let draft = project.draft();
    draft.write("a", b"").unwrap();
    let applied = files::apply_changes(&draft.original(), &guarded_tools::CallInfo::unique());
    project.refused(applied, "nobody approved");
    assert!(project.snapshot().is_empty());
}

#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
fn save(#[context] draft: &Draft) {
    draft.write("a", b"two\n").unwrap();
    let original = draft.original();
    original.apply(&original.preview().unwrap()).unwrap();
}

#[agent(
    permissions = "read:files, write:draft",
    irreversible = false,
    external_data = true,
    tools(save)
)]
struct Drafter(Draft);

#[test]
fn a_tool_that_holds_only_the_draft_cannot_apply_it() {
    let project = Project::with(&[("a", "one\n")]);
    let draft = project.draft();
    let outcome = block_on(Session::new(Drafter(draft.clone())).call("save", "{}"));
    assert_ne!(outcome.status(), Status::Done);
    assert_has(&draft.diff().unwrap(), "+two");
    assert_eq!(project.text("a"), "one\n");
}
