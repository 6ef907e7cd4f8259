//! Drafts as each format stored them. Users keep drafts like these, so never edit a fixture.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use guarded_tools_kit::files::Draft;
use sha2::{Digest, Sha256};

use crate::project::{Project, apply, assert_has, put, snapshot};

/// A draft that has edited one file and removed another. It was killed between applying the two.
fn cut_short(manifest: &str) -> Project {
    let project = Project::with(&[("removed", "old\n")]);
    let state = project.around.join("state");
    for top in [project.at(""), state.join("copy")] {
        for (path, text) in [("src/kept", "same\n"), ("edited", "new\n"), ("run", "new\n")] {
            put(&top.join(path), text);
        }
        fs::set_permissions(top.join("run"), Permissions::from_mode(0o755)).unwrap();
        symlink("src/kept", top.join("link")).unwrap();
    }
    let digest = Sha256::digest(state.to_str().unwrap());
    let staging = String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}")));
    project.put(&format!(".guarded-tools-{staging}/0.old"), "old\n");
    put(&state.join("draft.lock"), "");
    let folder = project.around.join("project");
    put(&state.join("manifest"), manifest.replace("FOLDER", folder.to_str().unwrap()));
    project
}

#[test]
fn format_1_opens_with_its_changes_and_undoes_what_was_cut_short() {
    let project = cut_short(include_str!("manifest-1"));
    let draft = project.draft();
    assert_eq!([project.text("edited"), project.text("removed")], ["old\n", "old\n"]);

    let preview = apply(&draft);
    assert_has(&preview, "2 files:\n  changed edited (+1 -1)\n  deleted removed");
    assert_eq!(project.text("edited"), "new\n");
    assert_eq!(project.snapshot(), snapshot(&draft.path()));
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let project = cut_short(&include_str!("manifest-1").replace("[1,", "[99,"));
    let before = snapshot(&project.around);
    let error = Draft::open(project.at(""), project.around.join("state")).unwrap_err();
    assert_has(&error.to_string(), "a newer release");
    assert_eq!(snapshot(&project.around), before);
}
