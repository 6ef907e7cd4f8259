use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use guarded_tools::{Decision, Outcome, Reason, Session, Status, ThreatModel, block_on};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agents::{Editor, FolderDeleter, FolderReader, FolderWriter, Viewer};

/// A served folder, with a secret beside it.
struct Folder {
    around: TempDir,
    session: Session<Editor>,
}

impl Folder {
    fn new() -> Self {
        let around = TempDir::new().unwrap();
        let dir = around.path().join("served");
        fs::create_dir(&dir).unwrap();
        fs::write(around.path().join("secret"), "swordfish").unwrap();
        let editor = Editor {
            reader: FolderReader::open(&dir).unwrap(),
            writer: FolderWriter::open(&dir).unwrap(),
            deleter: FolderDeleter::open(&dir).unwrap(),
        };
        Self { around, session: Session::builder(editor).no_step_limit().build() }
    }

    fn at(&self, path: impl AsRef<OsStr>) -> PathBuf {
        self.around.path().join("served").join(path.as_ref())
    }

    fn put(&self, path: impl AsRef<OsStr>, content: impl AsRef<[u8]>) {
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn fifo(&self, path: &str) {
        assert!(Command::new("mkfifo").arg(self.at(path)).status().unwrap().success());
    }

    fn call(&self, tool: &str, arguments: Value) -> Outcome {
        block_on(self.session.call(tool, &arguments.to_string()))
    }

    fn approve(&self, pending: &Outcome) -> Outcome {
        let id = pending.approval().unwrap_or_else(|| panic!("{pending:?}")).id();
        block_on(self.session.resolve(id, Decision::approve())).unwrap().outcomes()[0].clone()
    }

    /// A reading tool's output, without its marks.
    fn text(&self, tool: &str, arguments: Value) -> String {
        let outcome = self.call(tool, arguments);
        assert_eq!(outcome.status(), Status::Done, "{outcome:?}");
        let (_, text) = outcome.text().split_once('>').unwrap();
        text.strip_suffix("</external_data>").unwrap().to_owned()
    }

    fn json(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments)).unwrap()
    }

    #[track_caller]
    fn assert_says(&self, tool: &str, arguments: Value, words: &str) {
        let outcome = self.call(tool, arguments);
        assert!(matches!(outcome.status(), Status::Failed | Status::Refused), "{outcome:?}");
        assert!(outcome.text().contains(words), "{outcome:?}");
    }
}

#[test]
fn threat_models_are_current() {
    ThreatModel::of::<Viewer>().assert_matches("../docs/threat-models/files-viewer.json");
    ThreatModel::of::<Viewer>().assert_matches("../docs/threat-models/files-viewer.md");
    ThreatModel::of::<Editor>().assert_matches("../docs/threat-models/files-editor.json");
    ThreatModel::of::<Editor>().assert_matches("../docs/threat-models/files-editor.md");
}

#[test]
fn the_viewer_has_no_tool_that_writes() {
    let folder = Folder::new();
    let session = Session::new(Viewer { reader: FolderReader::open(&folder.at("")).unwrap() });
    let outcome = block_on(session.call("write_file", r#"{"path":"a","content":""}"#));
    assert_eq!(outcome.reason(), Some(Reason::UnknownTool));
    assert!(!folder.at("a").exists());
}

#[test]
fn no_path_leaves_the_folder() {
    let folder = Folder::new();
    let secret = folder.around.path().join("secret");
    symlink("..", folder.at("up")).unwrap();
    symlink(folder.around.path(), folder.at("absolute")).unwrap();
    for (path, words) in [
        ("../secret", "relative to the folder"),
        (secret.to_str().unwrap(), "relative to the folder"),
        ("up/secret", "out of the folder"),
        ("absolute/secret", "out of the folder"),
    ] {
        for tool in ["read_file", "read_image", "list_directory", "delete_file"] {
            folder.assert_says(tool, json!({ "path": path }), words);
        }
        folder.assert_says("search", json!({ "path": path, "query": "sword" }), words);
        folder.assert_says("write_file", json!({ "path": path, "content": "" }), words);
    }
    symlink("../secret", folder.at("link")).unwrap();
    folder.assert_says("read_file", json!({ "path": "link" }), "out of the folder");
    folder.assert_says("write_file", json!({ "path": "link", "content": "" }), "is a link");
    assert_eq!(folder.json("search", json!({ "query": "sword" }))["matches"], json!([]));
    let pending = folder.call("delete_file", json!({ "path": "link" }));
    assert_eq!(folder.approve(&pending).text(), "deleted");
    assert!(!folder.at("link").is_symlink());
    assert_eq!(fs::read_to_string(secret).unwrap(), "swordfish");
}

#[test]
fn a_directory_that_becomes_a_link_while_the_user_decides_leads_nowhere() {
    let folder = Folder::new();
    fs::create_dir(folder.at("sub")).unwrap();
    let pending = folder.call("write_file", json!({ "path": "sub/secret", "content": "" }));
    fs::remove_dir(folder.at("sub")).unwrap();
    symlink("..", folder.at("sub")).unwrap();
    assert_eq!(folder.approve(&pending).status(), Status::Refused);
    assert_eq!(fs::read_to_string(folder.around.path().join("secret")).unwrap(), "swordfish");
}

#[test]
fn the_pages_of_a_big_file_add_up_to_it() {
    let folder = Folder::new();
    let content = "aé€😀".repeat(20_000);
    folder.put("big", &content);
    let (mut offset, mut read) = (0, String::new());
    loop {
        let page = folder.text("read_file", json!({ "path": "big", "offset": offset }));
        assert!(page.len() < 65 << 10);
        let Some((text, rest)) = page.split_once("\n[") else { break read += &page };
        read += text;
        offset = rest.trim_end_matches(".]").rsplit(' ').next().unwrap().parse().unwrap();
    }
    assert!(read == content);
    assert!(folder.text("read_file", json!({ "path": "big", "offset": 2 })).starts_with('€'));
    folder.assert_says("read_file", json!({ "path": "big", "offset": u64::MAX }), "past the");
}

#[test]
fn what_is_not_a_text_file_gets_a_clear_answer() {
    let folder = Folder::new();
    folder.put("dir/latin1", b"caf\xe9");
    fs::File::create(folder.at("huge")).unwrap().set_len(8 << 30).unwrap();
    folder.fifo("fifo");
    symlink("loop", folder.at("loop")).unwrap();
    for (path, words) in [
        ("dir/latin1", "not UTF-8"),
        ("huge", "(8589934592 bytes) is binary"),
        ("fifo", "FIFO"),
        ("dir", "is a directory"),
        ("", "is a directory"),
        ("loop", "symbolic links"),
        ("missing", "no such file"),
        ("huge/a", "a directory is needed"),
        ("a\0b", "NUL"),
        (&"n".repeat(300), "too long"),
    ] {
        folder.assert_says("read_file", json!({ "path": path }), words);
    }
    folder.assert_says("list_directory", json!({ "path": "fifo" }), "a directory is needed");
    let found = folder.json("search", json!({ "query": "caf" }));
    assert_eq!((&found["matches"], &found["skipped_count"]), (&json!([]), &json!(4)));
}

#[test]
fn an_image_is_returned_as_an_image_of_the_type_that_its_content_has() {
    let folder = Folder::new();
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    folder.put("a/cat.jpg", png);
    let outcome = folder.call("read_image", json!({ "path": "a/cat.jpg" }));
    let [image] = outcome.media() else { panic!("{outcome:?}") };
    assert_eq!((image.mime_type(), image.bytes()), ("image/png", &png[..]));
    let line = folder.text("read_image", json!({ "path": "a/cat.jpg" }));
    assert_eq!(line, "[a/cat.jpg: image/png, 16 bytes]");
    folder.assert_says("read_file", json!({ "path": "a/cat.jpg" }), "use read_image");

    folder.put("text.png", "words");
    folder.put("empty.png", "");
    fs::File::create(folder.at("huge.png")).unwrap().set_len(8 << 30).unwrap();
    folder.fifo("fifo.png");
    for (path, words) in [
        ("text.png", "not a PNG"),
        ("empty.png", "not a PNG"),
        ("huge.png", "the most is 8388608"),
        ("fifo.png", "FIFO"),
    ] {
        folder.assert_says("read_image", json!({ "path": path }), words);
    }
}

#[test]
fn odd_names_are_listed_and_read() {
    let folder = Folder::new();
    let names = [" a b ", "-rf", "line\nbreak", "quote\"\\", "日本語"];
    for name in names {
        folder.put(name, name);
        assert_eq!(folder.text("read_file", json!({ "path": format!("./{name}") })), name);
    }
    let listing = folder.json("list_directory", json!({}));
    let entries = listing["entries"].as_array().unwrap();
    assert_eq!(entries.iter().map(|entry| &entry["name"]).collect::<Vec<_>>(), names);

    if cfg!(target_os = "linux") {
        folder.put(OsStr::from_bytes(b"sub/caf\xe9"), "");
        let listing = folder.json("list_directory", json!({ "path": "sub/" }));
        assert!(listing["entries"][0]["note"].as_str().unwrap().contains("not UTF-8"));
    }
}

#[test]
fn a_long_listing_and_a_broad_search_are_bounded() {
    let folder = Folder::new();
    (0..501).for_each(|number| folder.put(format!("{number:03}"), "hit"));
    let first = folder.json("list_directory", json!({ "path": "" }));
    assert_eq!((first["entries"].as_array().unwrap().len(), &first["total"]), (500, &json!(501)));
    let last = folder.json("list_directory", json!({ "offset": first["next_offset"] }));
    let entries = json!([{ "name": "500", "kind": "file", "bytes": 3 }]);
    assert_eq!(last, json!({ "entries": entries, "total": 501 }));

    let found = folder.json("search", json!({ "query": "hit" }));
    assert_eq!(found["matches"].as_array().unwrap().len(), 100);
    assert!(found["stopped_early"].is_string());
}

#[test]
fn a_search_finds_names_and_lines_as_plain_text() {
    let folder = Folder::new();
    folder.put("a/Größe (1).md", "one\r\nthe GRÖßE (1) is\r\ngröße 1\r\n");
    folder.put("long", format!("{0}größe (1){0}", "€".repeat(100_000)));
    folder.put(".git/config", "größe (1)");
    let found = folder.json("search", json!({ "query": "größe (1)" }));
    let [name, line, long] = &found["matches"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(*name, json!({ "path": "a/Größe (1).md" }));
    let text = "the GRÖßE (1) is";
    assert_eq!(*line, json!({ "path": "a/Größe (1).md", "line": 2, "offset": 5, "text": text }));

    let excerpt = long["text"].as_str().unwrap();
    let page = folder.text("read_file", json!({ "path": "long", "offset": long["offset"] }));
    assert!(excerpt.len() < 300 && page.starts_with(excerpt));
}

#[test]
fn a_write_waits_for_approval_and_keeps_the_files_mode() {
    let folder = Folder::new();
    let write =
        |content| folder.call("write_file", json!({ "path": "a/b/run", "content": content }));
    let pending = write("one");
    assert_eq!(
        pending.approval().unwrap().preview(),
        Some("Create `a/b/run` with 3 bytes, replacing any file made there meanwhile")
    );
    assert!(!folder.at("a").exists());
    assert_eq!(folder.approve(&pending).text(), "wrote 3 bytes");

    fs::set_permissions(folder.at("a/b/run"), PermissionsExt::from_mode(0o750)).unwrap();
    let pending = write("");
    let preview = pending.approval().unwrap().preview();
    assert_eq!(preview, Some("Replace the 3 bytes of `a/b/run` with 0 bytes"));
    assert_eq!(folder.approve(&pending).text(), "wrote 0 bytes");
    let file = fs::metadata(folder.at("a/b/run")).unwrap();
    assert_eq!((file.len(), file.permissions().mode() & 0o777), (0, 0o750));
    assert_eq!(fs::read_dir(folder.at("a/b")).unwrap().count(), 1);
}

#[test]
fn nobody_is_asked_about_a_change_that_cannot_work() {
    let folder = Folder::new();
    folder.put("dir/locked", "kept");
    fs::set_permissions(folder.at("dir/locked"), PermissionsExt::from_mode(0o444)).unwrap();
    folder.fifo("fifo");
    for (path, words) in [
        ("dir", "is a directory"),
        ("new/", "ends in a slash"),
        ("dir/locked", "read-only"),
        ("dir/locked/a", "a directory is needed"),
        ("fifo", "FIFO"),
    ] {
        folder.assert_says("write_file", json!({ "path": path, "content": "" }), words);
    }
    for (path, words) in [(".", "folder itself"), ("dir", "not empty"), ("missing", "no such")] {
        folder.assert_says("delete_file", json!({ "path": path }), words);
    }
    assert_eq!(fs::read_to_string(folder.at("dir/locked")).unwrap(), "kept");
}

#[test]
fn a_delete_takes_a_file_or_an_empty_directory() {
    let folder = Folder::new();
    folder.put("dir/a", "four");
    for (path, preview) in
        [("dir/a", "Delete `dir/a` (4 bytes)"), ("dir/", "Delete the empty directory `dir`")]
    {
        let pending = folder.call("delete_file", json!({ "path": path }));
        assert_eq!(pending.approval().unwrap().preview(), Some(preview));
        assert!(folder.at(path).exists());
        assert_eq!(folder.approve(&pending).text(), "deleted");
        assert!(!folder.at(path).exists());
    }
}

/// The test runs itself again under a limit on file size, which stands in for a full disk.
#[test]
fn a_write_that_fails_halfway_loses_nothing() {
    if std::env::var_os("FILES_TEST_LIMITED").is_none() {
        let output = Command::new("sh")
            .args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" fails_halfway"#])
            .arg(std::env::current_exe().unwrap())
            .env("FILES_TEST_LIMITED", "1")
            .output();
        let report = String::from_utf8(output.unwrap().stdout).unwrap();
        return assert!(report.contains("1 passed"), "{report}");
    }
    let folder = Folder::new();
    folder.put("a", "old");
    let pending = folder.call("write_file", json!({ "path": "a", "content": "x".repeat(100_000) }));
    let outcome = folder.approve(&pending);
    assert!(outcome.text().contains("the file is unchanged: File too large"), "{outcome:?}");
    assert_eq!(fs::read_to_string(folder.at("a")).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.at("")).unwrap().count(), 1);
}
