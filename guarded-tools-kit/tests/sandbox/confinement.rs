use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::{env, fs};

use guarded_tools::{CallInfo, block_on};
use guarded_tools_kit::sandbox::Sandbox;

use crate::project::{Project, SECRET, assert_has, put, snapshot};
use crate::{again, fails, succeeds};

#[test]
fn a_command_sees_the_draft_and_nothing_beside_it() {
    let project = Project::with(&[("src/a", "one"), (".env", SECRET), (".git/HEAD", "")]);
    let (draft, before) = (project.draft(), project.snapshot());
    let sandbox = Sandbox::new(&draft).unwrap();

    assert_eq!(succeeds(&sandbox, "ls -A; ls ..; cat src/a"), "src\nproject\none");
    fails(&sandbox, "cat ../project-keys/key", "No such file");
    fails(&sandbox, "touch /new", "Read-only");
    assert_eq!(succeeds(&sandbox, "test ! -w /usr; echo /proc/[0-9]*"), "/proc/1 /proc/2\n");
    succeeds(
        &sandbox,
        "rm -r src; mkdir -p .git/hooks; echo x >.git/hooks/pre-commit; touch /tmp/left",
    );
    succeeds(&sandbox, "test ! -e /tmp/left");
    assert_eq!(project.snapshot(), before);
    assert_has(&draft.diff().unwrap(), "  deleted src/a\nNot applied:\n  .git (");
}

#[test]
fn it_has_neither_the_hosts_environment_nor_its_descriptors() {
    let project = Project::with(&[]);
    if env::var_os("KIT_TEST").is_none() {
        let prelude = format!("exec 7<{0:?} 42<{0:?}", project.around.join("project-keys/key"));
        return assert!(again(&prelude, SECRET).status().unwrap().success());
    }
    let sandbox = Sandbox::builder(&project.draft()).env("GIVEN", "yes").build().unwrap();
    let seen =
        succeeds(&sandbox, "env; cat /proc/1/environ; cat <&7; cat <&42; cat /proc/1/fd/42; true");
    assert!(seen.contains("GIVEN=yes") && !seen.contains(SECRET), "{seen}");
}

#[test]
fn it_reaches_no_socket_of_the_host_and_has_a_loopback_of_its_own() {
    let project = Project::with(&[]);
    let shared = project.around.join("project-keys");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(shared.join("stream")).unwrap();
    let datagram = UnixDatagram::bind(shared.join("datagram")).unwrap();
    let sandbox = Sandbox::builder(&project.draft()).read_only(&shared).build().unwrap();
    let perl = |code: &str| format!("perl -MSocket -MIO::Socket::INET -e '{code}'");

    let port = tcp.local_addr().unwrap().port();
    fails(&sandbox, &format!("echo hello >/dev/tcp/127.0.0.1/{port}"), "refused");
    let connect = r#"socket(S, AF_UNIX, SOCK_STREAM, 0) and connect(S, pack_sockaddr_un("../project-keys/stream")) or die $!"#;
    fails(&sandbox, &perl(connect), "not permitted");
    let send = r#"socketpair(S, T, AF_UNIX, SOCK_DGRAM, 0) and send(S, "x", 0, pack_sockaddr_un("../project-keys/datagram")) or die $!"#;
    fails(&sandbox, &perl(send), "not permitted");
    tcp.set_nonblocking(true)
        .and(unix.set_nonblocking(true))
        .and(datagram.set_nonblocking(true))
        .unwrap();
    let errors = [
        tcp.accept().unwrap_err(),
        unix.accept().unwrap_err(),
        datagram.recv(&mut [0]).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::WouldBlock; 3]);

    succeeds(&sandbox, &perl("socketpair(S, T, AF_UNIX, SOCK_STREAM, 0) or die $!"));
    let own = r#"$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "localhost") or die $!;
                 IO::Socket::INET->new("localhost:" . $s->sockport) or die $!"#;
    succeeds(&sandbox, &perl(own));
    assert_eq!(succeeds(&sandbox, "cat ../project-keys/key"), SECRET);
    fails(&sandbox, "touch ../project-keys/key", "Read-only");
}

#[test]
fn a_listed_folder_of_the_project_is_read_only() {
    let project = Project::with(&[
        (".gitignore", "node_modules"),
        ("web/node_modules/a", "dep"),
        ("web/b", ""),
    ]);
    let draft = project.draft();
    let error = Sandbox::builder(&draft).read_only("web").build().unwrap_err();
    assert_has(&error.to_string(), "not hidden");
    let sandbox = Sandbox::builder(&draft).read_only("web/node_modules").build().unwrap();
    assert_eq!(succeeds(&sandbox, "cat web/node_modules/a"), "dep");
    fails(&sandbox, "touch web/node_modules/a", "Read-only");
    assert_eq!(draft.diff().unwrap(), "The draft has no changes to apply.\n");

    let keys = project.around.join("project-keys");
    succeeds(&sandbox, &format!("mv web moved; ln -s /oldroot{} web", keys.display()));
    project.refused(
        block_on(sandbox.run("true", &CallInfo::unique())),
        "in the way of `web/node_modules`",
    );
    assert_eq!(snapshot(&keys).len(), 1);
    draft.discard("web").unwrap();
    succeeds(&sandbox, "test -e web/node_modules/a");
}

#[test]
fn git_works_without_its_remotes_in_a_checkout_and_in_a_worktree() {
    let project = Project::with(&[("a", "one\n")]);
    let script = format!(
        "git init -q && git add a && git -c user.name=Ada -c user.email=ada@example.com commit -qm first && \
         git remote add origin https://ada:{SECRET}@example.com/a && git worktree add -q ../tree"
    );
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(project.at(""))
            .status()
            .unwrap()
            .success()
    );
    let before = project.snapshot();
    for name in ["project", "tree"] {
        let state = project.around.join(format!("{name}-state"));
        let draft =
            guarded_tools_kit::files::Draft::open(project.around.join(name), state).unwrap();
        let sandbox = Sandbox::builder(&draft).read_only(".git").build().unwrap();
        assert_eq!(
            succeeds(&sandbox, "echo two >a; git status --short; git log --format=%s"),
            " M a\nfirst\n"
        );
        assert_has(&succeeds(&sandbox, "git diff"), "-one\n+two\n");
        succeeds(&sandbox, &format!("! grep -r {SECRET} .git"));
        fails(&sandbox, "mkdir -p .git/hooks", "Read-only");
        assert!(!draft.diff().unwrap().contains("Not applied"));
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn cargo_runs_with_the_ready_list() {
    let manifest = "[package]\nname = 'sample'\nedition = '2024'\n[lib]\ndoctest = false";
    let project =
        Project::with(&[("Cargo.toml", manifest), ("src/lib.rs", "#[test] fn works() {}")]);
    let sandbox = Sandbox::builder(&project.draft()).rust_toolchain().build().unwrap();
    assert_has(&succeeds(&sandbox, "cargo test"), "1 passed");
    succeeds(&sandbox, "! ls $CARGO_HOME | grep -Ev '^(bin|registry|git)$'");
}

#[test]
fn without_a_working_bubblewrap_there_is_no_sandbox() {
    let project = Project::with(&[]);
    if let Ok(advice) = env::var("KIT_TEST") {
        return assert_has(&Sandbox::new(&project.draft()).unwrap_err().to_string(), &advice);
    }
    let prelude = format!("export PATH={:?}", project.around);
    assert!(again(&prelude, "apt install bubblewrap").status().unwrap().success());
    let broken = project.around.join("bwrap");
    put(&broken, "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1");
    fs::set_permissions(&broken, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(again(&prelude, "no namespaces\nIt needs bubblewrap").status().unwrap().success());
}

#[test]
fn debug_shows_neither_a_variable_nor_the_files() {
    let project = Project::with(&[("payroll.csv", "one")]);
    let builder = Sandbox::builder(&project.draft()).env("TOKEN", SECRET);
    let shown = format!("{builder:?} {:?}", builder.clone().build().unwrap());

    assert_has(&shown, "project");
    assert!(!shown.contains(SECRET) && !shown.contains("payroll"), "{shown}");
}

#[test]
fn a_file_that_the_user_ignores_later_is_gone_before_the_next_command() {
    let project = Project::with(&[("dump.sql", SECRET), ("data/rows", SECRET), ("old", "kept")]);
    let draft = project.draft();
    let sandbox = Sandbox::new(&draft).unwrap();
    succeeds(&sandbox, "cat dump.sql && echo more >>data/rows");
    fs::remove_file(project.at("old")).unwrap();

    for (rules, name, path) in
        [(".gitignore", "dump.sql", "dump.sql"), ("data/.gitignore", "rows", "data/rows")]
    {
        project.put(rules, name);
        fails(&sandbox, &format!("cat {path}"), "No such file");
        assert_eq!(project.text(path), SECRET);
    }
    assert_eq!(succeeds(&sandbox, "cat old"), "kept");
    project.refused(draft.original().preview(), "no changes");
}
