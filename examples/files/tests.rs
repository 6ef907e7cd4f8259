use std::fs;

use guarded_tools::{Session, Status, ThreatModel, block_on};
use guarded_tools_kit::files::Folder;
use tempfile::TempDir;

use crate::agents::{Editor, Viewer};

#[test]
fn the_threat_models_are_as_committed() {
    ThreatModel::of::<Viewer>().assert_matches("../docs/threat-models/files-viewer.json");
    ThreatModel::of::<Viewer>().assert_matches("../docs/threat-models/files-viewer.md");
    ThreatModel::of::<Editor>().assert_matches("../docs/threat-models/files-editor.json");
    ThreatModel::of::<Editor>().assert_matches("../docs/threat-models/files-editor.md");
}

#[test]
fn an_image_is_known_by_its_bytes_and_confined_like_any_file() {
    let (dir, png) = (TempDir::new().unwrap(), b"\x89PNG\r\n\x1a\n");
    fs::write(dir.path().join("dot"), png).unwrap();
    fs::write(dir.path().join(".env"), png).unwrap();
    fs::write(dir.path().join("text.png"), "text").unwrap();
    let session = Session::new(Viewer(Folder::open(dir.path()).unwrap()));
    let look = |path| block_on(session.call("read_image", &format!(r#"{{"path":"{path}"}}"#)));

    let shown = look("dot");
    assert_eq!((shown.media()[0].mime_type(), shown.media()[0].bytes()), ("image/png", &png[..]));
    for (path, why) in [("text.png", "not a PNG"), (".env", "off limits")] {
        let refused = look(path);
        assert!(refused.status() != Status::Done && refused.text().contains(why), "{refused:?}");
    }
}

#[test]
fn a_read_sees_the_users_later_changes_and_keeps_the_drafts() {
    let (dir, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let editor = Editor::open(dir.path(), state.path()).unwrap();
    let session = Session::builder(editor.clone()).observer(move |it| editor.catch_up(it)).build();
    let _ = block_on(session.call("write_file", r#"{"path":"draft.txt","content":"a"}"#));
    fs::write(dir.path().join("later.txt"), "b").unwrap();
    let listed = block_on(session.call("list_files", "{}"));
    assert!(["draft.txt", "later.txt"].iter().all(|it| listed.text().contains(it)), "{listed:?}");
}
