use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use guarded_tools_kit::files::Draft;
use guarded_tools_kit::sandbox::Sandbox;

use crate::project::{Project, SECRET, assert_has, put};
use crate::succeeds;

/// Commits what is in `top`, adds a remote with a token, and runs `then` there.
fn repository(top: &Path, then: &str) {
    let script = format!(
        "git init -q && git add . && git -c user.name=Ada -c user.email=ada@example.com commit -qm first && \
         git remote add origin https://ada:{SECRET}@example.com/a && {then}"
    );
    assert!(Command::new("sh").args(["-c", &script]).current_dir(top).status().unwrap().success());
}

#[track_caller]
fn refusal(draft: &Draft, folder: impl AsRef<Path>) -> String {
    Sandbox::builder(draft).read_only(folder.as_ref()).build().unwrap_err().to_string()
}

#[test]
fn below_the_top_of_a_repository_the_errors_say_where_to_open_the_draft() {
    let project = Project::with(&[("pkg/a", "")]);
    let draft = Draft::open(project.at("pkg"), project.around.join("state")).unwrap();
    assert_has(&refusal(&draft, ".git"), "in no git repository");

    repository(&project.at(""), "true");
    let advice = format!("top, {}, and give `.git`", project.around.join("project").display());
    for folder in [".git".into(), "../.git".into(), project.at(".git")] {
        assert_has(&refusal(&draft, folder), &advice);
    }
}

#[test]
fn no_other_name_gives_a_git_folder_or_a_part_of_one() {
    let project = Project::with(&[("a", "")]);
    repository(&project.at(""), "git clone -q --bare . ../bare && git clone -q . nested");
    let (draft, alias) = (project.draft(), project.around.join("alias"));
    symlink("bare", &alias).unwrap();
    let outside = [project.around.join("bare"), alias.join("config"), alias];
    for folder in outside.into_iter().chain(["nested/.git".into(), ".git/hooks".into()]) {
        assert_has(&refusal(&draft, folder), "a remote's credentials; give `.git`");
    }
    let sandbox = Sandbox::builder(&draft).read_only(project.at(".git")).build().unwrap();
    succeeds(&sandbox, &format!("git log && ! grep -r {SECRET} .git"));
}

#[test]
fn a_folder_around_the_project_shows_its_repository_without_remotes() {
    let project = Project::with(&[("pkg/a", "one\n"), ("b", "")]);
    repository(&project.at(""), "git worktree add -q ../tree");
    let draft = Draft::open(project.at("pkg"), project.around.join("state")).unwrap();
    for folder in [project.at(""), project.around.clone()] {
        let sandbox = Sandbox::builder(&draft).read_only(folder).build().unwrap();
        assert_eq!(succeeds(&sandbox, "echo two >a; git status --short"), " M a\n");
        succeeds(&sandbox, &format!("! grep -r {SECRET} ../.git"));
    }

    let tree = Draft::open(project.around.join("tree"), project.around.join("other")).unwrap();
    let sandbox = Sandbox::builder(&tree).read_only(&project.around).read_only(".git");
    succeeds(&sandbox.build().unwrap(), &format!("git log && ! grep -r {SECRET} .git ../project"));
}

#[test]
fn a_listed_checkout_shows_its_history_without_remotes() {
    let project = Project::with(&[(".gitignore", "vendor"), ("vendor/a", "")]);
    let (beside, alias) = (project.around.join("beside"), project.around.join("alias"));
    put(&beside.join("a"), "");
    symlink("beside", &alias).unwrap();
    repository(&beside, "true");
    repository(&project.at("vendor"), "true");
    let sandbox = Sandbox::builder(&project.draft()).read_only("vendor").read_only(alias);
    let sandbox = sandbox.build().unwrap();
    for folder in ["vendor", "../alias"] {
        let command = format!("cd {folder}; git log --format=%s; ! grep -r {SECRET} .");
        assert_eq!(succeeds(&sandbox, &command), "first\n");
    }
}

#[test]
fn a_folder_whose_contents_are_ignored_can_be_listed() {
    let project = Project::with(&[(".venv/.gitignore", "*"), (".venv/lib", "installed")]);
    let sandbox = Sandbox::builder(&project.draft()).read_only(".venv").build().unwrap();
    assert_eq!(succeeds(&sandbox, "cat .venv/lib"), "installed");
}

#[test]
fn a_file_that_the_exclude_file_names_later_leaves_before_the_next_command() {
    let project = Project::with(&[("notes", "private"), (".git/config", "")]);
    let sandbox = Sandbox::new(&project.draft()).unwrap();
    assert_eq!(succeeds(&sandbox, "cat notes"), "private");
    project.put(".git/info/exclude", "notes\n");
    assert_eq!(succeeds(&sandbox, "ls"), "");
}
