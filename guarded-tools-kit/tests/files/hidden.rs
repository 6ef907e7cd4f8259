//! What is hidden, and what applying a draft must not lay open or lose unseen.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};

use guarded_tools_kit::files::{Folder, Options};

use crate::project::{Project, SECRET, apply, assert_has, put, snapshot};

/// The paths among these that the folder can read.
fn readable<'a>(folder: &Folder, paths: &[&'a str]) -> Vec<&'a str> {
    paths.iter().copied().filter(|path| folder.read(path, 100).is_ok()).collect()
}

#[test]
fn a_pattern_may_be_written_as_a_path() {
    let paths = ["customers/list", "src/customers/mod.rs"];
    let project = Project::with(&paths.map(|path| (path, SECRET)));
    let link = project.around.join("link");
    symlink(project.at(""), &link).unwrap();
    let absolute = [project.at("customers"), link.join("customers/")];
    let absolute = absolute.iter().map(|path| path.to_str().unwrap());
    for pattern in absolute.chain(["./customers", "./customers/", "customers//./list"]) {
        let folder = Options::new().hide(pattern).folder(&link).unwrap();
        assert_eq!(readable(&folder, &paths), paths[1..], "{pattern}");
    }
    for pattern in ["", ".", "../project/customers", "customers\nsrc"] {
        let error = Options::new().hide(pattern).folder(&link).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{pattern}");
    }
}

#[test]
fn only_a_pattern_that_names_a_secret_shows_it() {
    let paths = ["dist/app.json", "dist/.env", "dist/credentials.json", "dist/k.pem"];
    let project = Project::with(&paths.map(|path| (path, SECRET)));
    project.put(".gitignore", "dist/*");
    let shown = |options: Options| readable(&options.folder(project.at("")).unwrap(), &paths);
    for pattern in ["dist/**", "*.json", "*"] {
        assert_eq!(shown(Options::new().show(pattern)), paths[..1], "{pattern}");
    }
    assert_eq!(shown(Options::new().show("dist/*.pem")), paths[3..]);
    assert_eq!(shown(Options::new().show(".env").show("dist/**")), paths[..2]);
    assert_eq!(shown(Options::new().show(".env").hide("dist/*").show("dist/**")), paths[..1]);
}

#[test]
fn each_of_gits_sources_of_rules_hides() {
    let paths = ["kept", "listed", "inner/listed-too", "{{name}}/local", "a.csv", "listed-too"];
    let project = Project::with(&paths.map(|path| (path, SECRET)));
    project.put(".gitignore", "{{name}}/local\n*.{csv,xlsx}\n");
    project.put(".git/config", "[core]\n\texcludesFile = \"../rules\"\n");
    put(&project.around.join("rules"), "listed\n");
    project.put("inner/.git/info/exclude", "/listed-too\n");
    assert_eq!(readable(&project.folder(), &paths), ["kept", "listed-too"]);
    let draft = project.draft();
    assert!(paths[1..5].iter().all(|path| !draft.path().join(path).exists()));
}

#[test]
fn gits_settings_are_read_as_people_write_them() {
    for config in [
        "[core]\n excludesfile = ../my rules # mine",
        "[core] excludesFile = \"../my rules\" ; mine",
        "[core]\n excludesfile = ../other\n excludesfile = ../my rules",
        "[include]\n path = config\n path = ../../included",
        "[includeIf \"gitdir:/\"]\n path = ../../included",
    ] {
        let project = Project::with(&[("kept", ""), ("listed", SECRET), (".git/config", config)]);
        put(&project.around.join("included"), "[core]\n excludesfile = ../my rules");
        put(&project.around.join("my rules"), "listed\n");
        assert_eq!(readable(&project.folder(), &["kept", "listed"]), ["kept"], "{config}");
    }
}

#[test]
fn an_excludes_file_that_git_may_not_use_shows_nothing_that_another_hides() {
    let config =
        "[core]\nexcludesfile = ../used\n[includeIf \"gitdir:/other/\"]\npath = ../../other";
    let paths = ["a.local", "b.local", "c.local"];
    let project = Project::with(&paths.map(|path| (path, SECRET)));
    project.put(".git/config", config);
    project.put(".git/info/exclude", "!c.local\n");
    put(&project.around.join("used"), "*.local\n!b.local\n");
    put(&project.around.join("other"), "[core]\nexcludesfile = ../unused");
    put(&project.around.join("unused"), "!a.local\n");
    assert_eq!(readable(&project.folder(), &paths), paths[1..]);
}

#[test]
fn a_later_change_to_gits_exclude_file_hides_at_once() {
    let project = Project::with(&[("notes", SECRET), (".git/config", "")]);
    let folder = project.folder();
    assert_eq!(readable(&folder, &["notes"]), ["notes"]);
    project.put(".git/info/exclude", "notes\n");
    assert!(readable(&folder, &["notes"]).is_empty());
}

#[test]
fn variants_and_backups_of_secrets_are_hidden() {
    let secrets = "id_ed25519_github id_rsa.bak .env~ .env-prod .env_local a.tfstate.17.backup \
                   tls.pem.old .npmrc.orig";
    let others =
        ["id_rsa_work.pub", ".env.example", ".env-sample", ".environment", "a.rs.bak", "~"];
    let paths = Vec::from_iter(secrets.split(' ').chain(others));
    let project = Project::with(&Vec::from_iter(paths.iter().map(|path| (*path, SECRET))));
    assert_eq!(readable(&project.folder(), &paths), others);
}

#[test]
fn a_changed_file_that_becomes_hidden_leaves_the_copy_and_is_kept() {
    let project = Project::with(&[("data/list", SECRET)]);
    project.draft().write("data/list", b"changed").unwrap();
    let state = project.around.join("state");
    let draft = Options::new().hide("list").draft(project.at(""), &state).unwrap();
    assert!(!draft.path().join("data/list").exists());
    let withheld = snapshot(&state.join("withheld"));
    assert!(withheld.iter().any(|(path, text)| path.ends_with("data/list") && text == b"changed"));
    project.refused(draft.original().preview(), "no changes");
    assert_eq!(project.text("data/list"), SECRET);
}

#[test]
fn the_preview_shows_a_move_into_an_ignored_folder() {
    let project = Project::with(&[(".gitignore", "lib/\ncache/\n"), ("a.py", "a"), ("b.py", "b")]);
    let draft = project.draft();
    let at = |path: &str| draft.path().join(path);
    (0..30).for_each(|n| put(&at(&format!("app{n}/cache/b.py")), "b"));
    fs::create_dir_all(at("lib/deep")).unwrap();
    fs::rename(at("a.py"), at("lib/deep/moved.py")).unwrap();
    fs::rename(at("b.py"), at("c.py")).unwrap();

    let preview = apply(&draft);
    assert_has(&preview, "deleted a.py (its copy at lib/deep/moved.py is NOT APPLIED)\n");
    assert_has(&preview, "deleted b.py\n");
    assert_has(&preview, "Not applied:\n  lib (ignored");
}

#[test]
fn the_preview_shows_that_files_will_no_longer_be_ignored() {
    let project = Project::with(&[
        (".gitignore", "*.log\n"),
        (".venv/.gitignore", "*\n"),
        ("web/.gitignore", "local.json\n"),
        ("web/local.json", SECRET),
        ("web/.env", SECRET),
    ]);
    let draft = project.draft();
    draft.write(".gitignore", b"*.tmp\n").unwrap();
    assert!(!draft.original().preview().unwrap().contains("no longer be ignored"));

    fs::rename(draft.path().join("web"), draft.path().join("frontend")).unwrap();
    let preview = draft.original().preview().unwrap();
    assert_has(&preview, "no longer be ignored, so the model can read them:\n  web\n\n");
    assert!(!preview.contains("web/local.json"));
}

#[test]
fn a_renamed_file_or_folder_stays_private() {
    let project = Project::with(&[("db.yml", SECRET), ("own/deep/notes", SECRET)]);
    fs::set_permissions(project.at("db.yml"), Permissions::from_mode(0o600)).unwrap();
    fs::set_permissions(project.at("own"), Permissions::from_mode(0o700)).unwrap();
    let mode = |path| fs::metadata(project.at(path)).unwrap().permissions().mode() & 0o777;
    let (usual, draft) = (mode("own/deep"), project.draft());
    draft.edit("db.yml", SECRET, "marlin").unwrap();
    for (old, new) in [("db.yml", "database.yml"), ("own", "mine")] {
        fs::rename(draft.path().join(old), draft.path().join(new)).unwrap();
    }
    apply(&draft);
    assert_eq!(["database.yml", "mine", "mine/deep"].map(mode), [0o600, 0o700, usual]);
}
