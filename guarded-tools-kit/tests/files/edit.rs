use std::fs;

use crate::project::{Project, apply};

#[test]
fn a_file_that_is_not_utf8_loses_neither_its_bytes_nor_its_line_ends() {
    let project = Project::with(&[]);
    project.put("latin", b"name=Jos\xe9\r\nport=1\r\n");
    let draft = project.draft();
    project.refused(draft.edit("latin", "port=1", "port=2"), "is not UTF-8");
    project.refused(draft.write_text("latin", "name=Jos\u{fffd}\nport=2\n"), "would be lost");
    draft.write_text("latin", "name=José\nport=2\n").unwrap();
    apply(&draft);
    assert_eq!(project.text("latin"), "name=José\r\nport=2\r\n");
}

#[test]
fn a_file_too_large_to_edit_keeps_its_line_ends() {
    let line = format!("{}\r\n", "x".repeat(1 << 20));
    let project = Project::with(&[]);
    let draft = project.draft();
    draft.write("large", line.repeat(17).as_bytes()).unwrap();
    draft.write_text("large", "a\n").unwrap();
    assert_eq!(fs::read(draft.path().join("large")).unwrap(), b"a\r\n");
}

#[test]
fn a_change_that_is_not_made_is_refused_with_the_way_to_make_it() {
    let project = Project::with(&[("crlf", "a\r\nb\r\n"), ("marked", "\u{feff}a\n")]);
    let draft = project.draft();
    project.refused(draft.write_text("crlf", "a\nb\n"), r"`\r\n` in `old`");
    project.refused(draft.write_text("marked", "a\n"), "byte-order mark");
    project.refused(draft.edit("crlf", "a\nb", "a\r\nb"), "nothing changed");
    project.refused(draft.edit("crlf", "a", "a"), "nothing changed");
    draft.write_text("crlf", "a\r\nb\r\n").unwrap();

    draft.edit("crlf", "a\r\nb\r\n", "a\nb\n").unwrap();
    draft.edit("marked", "\u{feff}", "").unwrap();
    apply(&draft);
    assert_eq!([project.text("crlf"), project.text("marked")], ["a\nb\n", "a\n"]);
}

#[test]
fn the_text_that_was_shown_is_found_among_mixed_line_ends() {
    let project = Project::with(&[]);
    let draft = project.draft();
    let mixed = "a\r\nb\nc\r\nd\r\n";
    for (text, old, new, expected) in [
        (mixed, "a\nb\nc", "x", "x\r\nd\r\n"),
        (mixed, "a\nb\nc", "a\né\nc", "a\r\né\nc\r\nd\r\n"),
        (mixed, "\nb\nc\n", "\nb\nc\ne\n", "a\r\nb\nc\r\ne\r\nd\r\n"),
        (mixed, "d", "d\ne", "a\r\nb\nc\r\nd\r\ne\r\n"),
        ("a\nb\n", "a\r\nb", "c\nd", "c\nd\n"),
        ("a\nb\n", "a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n"),
    ] {
        draft.write("file", text.as_bytes()).unwrap();
        draft.edit("file", old, new).unwrap();
        assert_eq!(fs::read_to_string(draft.path().join("file")).unwrap(), expected);
    }
    draft.write("file", b"a\r\nb\r\na\nb\r\n").unwrap();
    project.refused(draft.edit("file", "a\nb", "x"), "more than once");
}

#[test]
fn a_folders_path_makes_no_file() {
    let project = Project::with(&[("old", "kept")]);
    let draft = project.draft();
    for path in ["new/", "new/.", "new/a/..", "old/"] {
        project.refused(draft.write_text(path, ""), "names a folder");
        project.refused(draft.write(path, b""), "names a folder");
    }
    assert_eq!(draft.diff().unwrap(), "The draft has no changes to apply.\n");
}
