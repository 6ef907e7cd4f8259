use std::path::PathBuf;
use std::task::{Context, Waker};
use std::time::Duration;
use std::{env, fs, thread};

use guarded_tools::{CallInfo, Session, Status, agent, block_on};
use guarded_tools_kit::files::Draft;
use guarded_tools_kit::sandbox::{self, Exit, Sandbox};

use crate::project::{Project, assert_has};
use crate::{again, fails, run, succeeds};

/// It holds a lock on a file of the draft, and the output's pipe, for as long as it lives.
const DAEMON: &str = "setsid flock daemon sh -c 'touch started; sleep 600' & until test -e started; do sleep 0.01; done";

#[agent(
    permissions = "execute:draft, read:files, write:draft",
    external_data = true,
    autonomous = true,
    tools(sandbox::run_command)
)]
struct Shell(Sandbox);

fn is_daemon_gone(draft: &Draft) -> bool {
    fs::File::open(draft.path().join("daemon")).unwrap().try_lock().is_ok()
}

#[track_caller]
fn wait_until(test: impl Fn() -> bool) {
    assert!((0..6000).any(|_| test() || (thread::sleep(Duration::from_millis(10)), false).1));
}

#[test]
fn any_status_is_done_and_nobody_is_asked() {
    let project = Project::with(&[]);
    let session = Session::new(Shell(Sandbox::new(&project.draft()).unwrap()));
    for _ in 0..2 {
        let outcome = block_on(
            session.call("run_command", r#"{"command": "cat; echo a; echo b >&2; exit 3"}"#),
        );
        assert_eq!(outcome.status(), Status::Done);
        assert_has(outcome.text(), "Exit status: 3\na\nb\n");
    }
}

#[test]
fn no_process_outlives_the_command_or_its_time() {
    let project = Project::with(&[]);
    let (draft, limit) = (project.draft(), Duration::from_secs(3));
    succeeds(&Sandbox::new(&draft).unwrap(), DAEMON);
    assert!(is_daemon_gone(&draft));

    let sandbox = Sandbox::builder(&draft).timeout(limit).max_output_bytes(100).build().unwrap();
    let output = run(&sandbox, &format!("rm started; {DAEMON}; echo start; yes"));
    assert_eq!(output.exit, Exit::TimedOut(limit));
    assert!(output.text.starts_with("start\n") && output.text.len() < 250, "{output}");
    assert!(is_daemon_gone(&draft));
}

#[test]
fn an_interrupt_or_a_dropped_future_ends_it() {
    let project = Project::with(&[]);
    let draft = project.draft();
    let sandbox = Sandbox::builder(&draft).timeout(Duration::from_secs(600)).build().unwrap();
    let (command, started) = (format!("{DAEMON}; wait"), draft.path().join("started"));

    let session = Session::new(Shell(sandbox.clone()));
    let arguments = serde_json::json!({ "command": command }).to_string();
    thread::scope(|scope| {
        scope.spawn(|| block_on(session.call("run_command", &arguments)));
        wait_until(|| started.exists());
        assert!(!is_daemon_gone(&draft));
        block_on(session.interrupt()).unwrap();
        wait_until(|| is_daemon_gone(&draft));
    });

    draft.remove("started").unwrap();
    let call = CallInfo::unique();
    let mut future = Box::pin(sandbox.run(&command, &call));
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    wait_until(|| started.exists());
    drop(future);
    wait_until(|| is_daemon_gone(&draft));
}

#[test]
fn the_hosts_death_ends_it() {
    if let Some(around) = env::var_os("KIT_TEST").map(PathBuf::from) {
        let draft = Draft::open(around.join("project"), around.join("state")).unwrap();
        run(&Sandbox::new(&draft).unwrap(), &format!("{DAEMON}; wait"));
        return;
    }
    let project = Project::with(&[]);
    let draft = project.draft();
    let mut host = again("true", &project.around).spawn().unwrap();
    wait_until(|| draft.path().join("started").exists());
    assert!(!is_daemon_gone(&draft));
    host.kill().unwrap();
    host.wait().unwrap();
    wait_until(|| is_daemon_gone(&draft));
}

#[test]
fn output_memory_and_files_are_limited() {
    let project = Project::with(&[]);
    let (draft, memory) = (project.draft(), 64 << 20);
    let sandbox =
        Sandbox::builder(&draft).max_memory_bytes(memory).max_file_bytes(1 << 20).build().unwrap();

    let text = succeeds(&sandbox, "seq 100000");
    assert!(text.starts_with("1\n2\n") && text.ends_with("\n100000\n") && text.len() < 40_100);
    assert_has(&text, "[548895 bytes are left out");
    fails(&sandbox, "head -c 2M /dev/zero >big; exit", "File size limit");
    assert_eq!(fs::metadata(draft.path().join("big")).unwrap().len(), 1 << 20);
    fails(&sandbox, "for n in {1..70}; do head -c 1M /dev/zero >/tmp/$n || exit; done", "No space");
    fails(&sandbox, "perl -e '$a = 1 x 1e8'", "Out of memory");
    let many = run(&sandbox, "for n in {1..6}; do perl -e '$a = 1 x 2e7; sleep 60' & done; wait");
    assert_eq!(many.exit, Exit::OutOfMemory(memory));
}

#[test]
fn memory_that_forked_processes_share_counts_once() {
    let project = Project::with(&[]);
    let sandbox = Sandbox::builder(&project.draft()).max_memory_bytes(64 << 20).build().unwrap();
    let forks = "perl -e '$n = 1e7; $a = 1 x $n; fork for 1..4; sleep 1; 1 while wait > 0'";
    assert_eq!(run(&sandbox, forks).exit, Exit::Status(0));
}
