//! A process that is killed while it applies.

use std::process::{Command, Stdio};
use std::{env, fs};

use guarded_tools_kit::files::Draft;

use crate::project::{Project, apply, put, snapshot};

const FILES: usize = 40;

#[test]
fn after_a_kill_the_next_open_leaves_all_or_nothing() {
    if let Some(around) = env::var_os("KIT_TEST_APPLY").map(std::path::PathBuf::from) {
        apply(&Draft::open(around.join("project"), around.join("state")).unwrap());
        return;
    }
    // The child can finish before the kill, so this goes on until each moment was hit.
    for sign in ["deleted/000", "changed/000", "new/000"] {
        assert!((0..20).any(|_| kill_at(sign)), "never killed after {sign}");
    }
}

/// Kills the child once `sign` has changed, and says whether that was in the middle.
fn kill_at(sign: &str) -> bool {
    let project = Project::with(&[]);
    let each = |folder: &'static str| (0..FILES).map(move |n| format!("{folder}/{n:03}"));
    each("deleted").chain(each("changed")).for_each(|path| project.put(&path, "old"));
    let copy = project.draft().path();
    fs::remove_dir_all(copy.join("deleted")).unwrap();
    each("changed").chain(each("new")).for_each(|path| put(&copy.join(path), "new"));
    let (before, after) = (project.snapshot(), snapshot(&copy));

    let unchanged = fs::read(project.at(sign)).ok();
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg("after_a_kill").env("KIT_TEST_APPLY", &project.around).stdout(Stdio::null());
    let mut child = child.spawn().unwrap();
    while fs::read(project.at(sign)).ok() == unchanged && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    if project.at(&format!("new/{:03}", FILES - 1)).exists() {
        return false;
    }

    assert_ne!(project.snapshot(), before);
    let draft = project.draft();
    assert!(project.snapshot() == before, "not undone after {sign}");
    apply(&draft);
    assert!(project.snapshot() == after, "not applied after {sign}");
    true
}
