use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use guarded_tools_kit::files::{Folder, Options};

use crate::project::{Project, SECRET, assert_has, put};

#[test]
fn no_path_leads_out() {
    let project = Project::with(&[("src/a.txt", "inside")]);
    symlink("../project-keys", project.at("out")).unwrap();
    symlink(project.around.join("project-keys/key"), project.at("absolute")).unwrap();
    symlink("src/a.txt", project.at("near")).unwrap();
    symlink("loop", project.at("loop")).unwrap();
    symlink("project", project.around.join("alias")).unwrap();
    let folder = Folder::open(project.around.join("alias")).unwrap();

    for path in ["../project-keys/key", "src/../../project-keys/key", "out/key", "absolute"] {
        project.refused(folder.read(path, 100), "leads out of the folder");
        project.refused(folder.search(SECRET, path, None), "leads out of the folder");
        project.refused(folder.list(path, None), "leads out of the folder");
    }
    let sibling = project.around.join("project-keys/key");
    assert_has(&folder.read(sibling.to_str().unwrap(), 100).unwrap_err().to_string(), "leads out");
    assert_eq!(folder.search(SECRET, "", None).unwrap(), "[No matches.]");
    project.refused(folder.read("loop", 100), "too many links");
    project.refused(folder.read("absent", 100), "`absent` does not exist");
    for path in ["near", "./src/../src/a.txt", project.at("src/a.txt").to_str().unwrap()] {
        assert_eq!(folder.read(path, 100).unwrap(), b"inside");
    }
}

#[test]
fn a_link_that_is_made_meanwhile_leads_nowhere() {
    let project = Project::with(&[("real/key", "inside"), (".ssh/key", SECRET)]);
    symlink("../project-keys", project.at("out")).unwrap();
    symlink(".ssh", project.at("in")).unwrap();
    let (folder, done) = (project.folder(), AtomicBool::new(false));
    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            for name in ["real", "out", "real", "in"]
                .iter()
                .cycle()
                .take_while(|_| !done.load(Ordering::Relaxed))
            {
                fs::rename(project.at(name), project.at("swapped")).unwrap();
                fs::rename(project.at("swapped"), project.at(name)).unwrap();
            }
        });
        let seen: Vec<_> =
            (0..2000).filter_map(|_| folder.read_lines("swapped/key", 1, 1).ok()).collect();
        done.store(true, Ordering::Relaxed);
        seen
    });
    assert!(!seen.concat().contains(SECRET));
}

#[test]
fn what_is_hidden_is_reached_in_no_way() {
    let hidden = [
        ".git/config",
        ".GIT/config",
        ".env",
        "a/.env.local",
        "a/Server.PEM",
        "id_rsa",
        "target/out",
        "a/debug.log",
        "a/local",
        "excluded",
    ];
    let project = Project::with(&[
        (".gitignore", "/target/\n*.log\n!keep.log\n"),
        ("a/.gitignore", "/local\n"),
        (".git/info/exclude", "excluded"),
        ("keep.log", "shown"),
        (".env.example", "shown"),
    ]);
    hidden.iter().for_each(|path| project.put(path, SECRET));
    symlink(".env", project.at("link")).unwrap();
    symlink(".git", project.at("door")).unwrap();

    for folder in [project.folder(), project.draft().folder()] {
        for path in
            hidden.into_iter().chain(["link", "door/config", "a/../.env", "target/../keep.log"])
        {
            project.refused(folder.read(path, 100), "off limits");
            project.refused(folder.search(".", path, None), "off limits");
        }
        assert_eq!(folder.search(SECRET, "", Some("**")).unwrap(), "[No matches.]");
        assert_eq!(
            folder.list("", None).unwrap(),
            ".env.example\n.gitignore\na/\na/.gitignore\ndoor (link)\nkeep.log\nlink (link)\n"
        );
    }
    let copied = crate::project::snapshot(&project.draft().path());
    assert!(copied.values().all(|content| content != SECRET.as_bytes()));
}

#[test]
fn the_rules_of_a_repository_hold_in_its_folders() {
    let project = Project::with(&[("a.local", SECRET), ("b", SECRET), ("c", "")]);
    put(&project.around.join(".git/HEAD"), "");
    put(&project.around.join(".gitignore"), "*.local\n/project/b\n/c\n");
    assert_eq!(project.folder().list("", None).unwrap(), "c\n");
}

#[test]
fn the_host_changes_the_list() {
    let project =
        Project::with(&[(".gitignore", "dist"), ("dist/a", ""), (".env", ""), ("Customers/a", "")]);
    let folder = Options::new().hide("customers/").show("dist").show(".env").folder(project.at(""));
    assert_eq!(folder.unwrap().list("", None).unwrap(), ".env\n.gitignore\ndist/\ndist/a\n");
    Options::new().hide("a[").folder(project.at("")).unwrap_err();
}

#[test]
fn a_read_is_bounded_and_says_how_to_go_on() {
    let lines: String = (1..=2500).map(|number| format!("line {number}\r\n")).collect();
    let project =
        Project::with(&[("long", &format!("\u{feff}{lines}")), ("empty", ""), ("binary", "a\0b")]);
    project.put("wide", format!("{}needle{}\nnext", "é".repeat(500_000), "x".repeat(1000)));
    assert!(Command::new("mkfifo").arg(project.at("fifo")).status().unwrap().success());
    let folder = project.folder();

    let page = folder.read_lines("long", 1, usize::MAX).unwrap();
    assert!(page.starts_with("1\tline 1\n2\t"));
    assert!(page.ends_with("2000\tline 2000\n[There is more: read on with offset 2001.]"));
    assert_eq!(folder.read_lines("long", 2500, 5).unwrap(), "2500\tline 2500\n");
    project.refused(folder.read_lines("long", 2501, 5), "has only 2500 lines");
    assert_eq!(folder.read_lines("empty", 1, 5).unwrap(), "[The file is empty.]");
    let wide = folder.read_lines("wide", 1, 5).unwrap();
    assert!(wide.len() < 4100 && wide.ends_with("for more.]\n2\tnext\n"));
    let found = folder.search("needle", "", None).unwrap();
    assert!(found.len() < 450 && found.contains("éneedlex"), "{found}");
    project.refused(folder.read_lines("binary", 1, 5), "not a text file");
    project.refused(folder.read_lines("fifo", 1, 5), "not a regular file");
    project.refused(folder.read_lines("", 1, 5), "is a folder");
    project.refused(folder.read("long", 10), "more than 10 bytes");
}

#[test]
fn listings_and_searches_are_bounded_and_ordered() {
    let project = Project::with(&[("z.rs", "fn top() {}\r\n"), ("binary.rs", "\0fn top")]);
    (0..600).for_each(|n| project.put(&format!("d{}/f{n:03}.txt", n / 100), "hit\n"));
    let folder = project.folder();

    let listing = folder.list("", None).unwrap();
    assert_eq!(listing.lines().count(), 501);
    assert!(listing.ends_with("z.rs\n[There are 108 more: give a narrower path or glob.]"));
    assert_eq!(folder.list("d1", Some("f10{1,2}.*")).unwrap(), "d1/f101.txt\nd1/f102.txt\n");

    let first: String = (0..200).map(|n| format!("d{}/f{n:03}.txt:1:hit\n", n / 100)).collect();
    let more = "[There are more: give a narrower pattern, path or glob.]";
    assert_eq!(folder.search("h.t", "", None).unwrap(), first + more);
    assert_eq!(folder.search(r"(?i)^FN.*\}$", "", Some("*.rs")).unwrap(), "z.rs:1:fn top() {}\n");
    project.refused(folder.search("(", "", None), "the pattern is not valid");
    project.refused(folder.list("", Some("{")), "the glob is not valid");
}

#[test]
fn a_binary_file_that_matches_is_named() {
    let late = format!("ERROR one\n{}\0ERROR two\n", "fine\n".repeat(50_000));
    let project =
        Project::with(&[("early", "ERROR one\n\0\0ERROR two"), ("late", &late), ("other", "\0")]);
    let folder = project.folder();
    let note = |name| format!("[`{name}` has matches that are not shown, since it is binary.]\n");

    assert_eq!(folder.search("ERROR", "early", None).unwrap(), note("early"));
    assert_eq!(folder.search("two", "", None).unwrap(), note("early") + &note("late"));
    let found = folder.search("ERROR", "late", None).unwrap();
    assert_eq!(found, format!("late:1:ERROR one\n{}", note("late")));
    assert_eq!(folder.search("three", "", None).unwrap(), "[No matches.]");
}

#[test]
fn a_glob_gives_what_was_meant_or_says_that_it_matches_no_file() {
    let [page, post, comma, top, lib, deep, text] = [
        "app/[id]/page.tsx",
        "app/[post-id]/page.tsx",
        "b,c",
        "main.rs",
        "src/a.rs",
        "src/b/c.rs",
        "t.md",
    ];
    let project = Project::with(&[page, post, comma, top, lib, deep, text].map(|it| (it, "x")));
    project.put("key.pem", "x");
    let folder = project.folder();
    let absolute = |glob| project.at(glob).to_str().unwrap().to_owned();

    for (glob, paths) in [
        ("!*.md", &[page, post, comma, top, lib, deep][..]),
        ("!src,!app/", &[comma, top, text]),
        ("src/", &[lib, deep]),
        ("src", &[lib, deep]),
        ("src/*", &[lib]),
        ("*.rs,*.md", &[top, lib, deep, text]),
        ("*.{rs,md}, !src/b", &[top, lib, text]),
        ("b,c", &[comma, deep]),
        ("app/[id]/*.tsx", &[page]),
        (r"app/\[id\]/*.tsx", &[page]),
        ("app/[post-id]/*.tsx", &[post]),
        ("[ac].rs", &[lib, deep]),
        ("/*.rs", &[top]),
        (&absolute("*.rs"), &[top]),
        (&absolute("src/**/*.rs"), &[lib, deep]),
    ] {
        let expected: String = paths.iter().map(|path| format!("{path}:1:x\n")).collect();
        assert_eq!(folder.search("x", "", Some(glob)).unwrap(), expected, "{glob}");
    }
    assert_eq!(folder.list("src", Some("b/")).unwrap(), "src/b/\nsrc/b/c.rs\n");
    assert_eq!(folder.list("src", Some("!b")).unwrap(), "src/a.rs\n");
    for glob in ["*.py", "*.pem", "t.md/", "*.rs *.md", &absolute("../project-keys/*")] {
        assert_has(&folder.search("x", "", Some(glob)).unwrap(), "[The glob matches no file");
    }
    assert_eq!(folder.search("y", "", Some("*.rs")).unwrap(), "[No matches.]");
}

#[test]
fn a_read_says_when_it_shows_bytes_that_are_not_utf8() {
    let project = Project::with(&[("real", "\u{fffd}\n"), ("cut", &"€".repeat(5000))]);
    project.put("latin", b"Jos\xe9\r\nplain\r\n");
    let folder = project.folder();
    assert_eq!(
        folder.read_lines("latin", 1, 1).unwrap(),
        "1\tJos\u{fffd}\n[Bytes that are not UTF-8 are shown as \u{fffd}.]\n\
         [There is more: read on with offset 2.]"
    );
    for path in ["real", "cut"] {
        assert!(!folder.read_lines(path, 1, 1).unwrap().contains("UTF-8"));
    }
}
