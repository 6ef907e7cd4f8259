//! Times the kit beside ripgrep, `cp`, git and bubblewrap, which must be on the `PATH`:
//! `cargo run --release -p guarded-tools-kit --features sandbox --example ratios`.
//!
//! With `--smoke` every result is still checked, but the times mean nothing.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use guarded_tools::{CallInfo, block_on};
use guarded_tools_kit::files::{Draft, Folder};
use guarded_tools_kit::sandbox::{Exit, Sandbox};

const CHANGED: usize = 10;
/// The sandbox's namespaces, mounts and variables, without its filter, limits and supervision.
const BARE: &str = "--unshare-all --unshare-user --disable-userns --die-with-parent --new-session \
    --as-pid-1 --cap-drop ALL --hostname sandbox --clearenv --uid 1000 --gid 1000 \
    --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/sbin /sbin --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --ro-bind-try /etc/alternatives /etc/alternatives \
    --ro-bind-try /etc/ld.so.cache /etc/ld.so.cache --proc /proc --dev /dev --tmpfs /tmp \
    --tmpfs /dev/shm --ro-bind . /etc/sandbox --symlink sandbox/hosts /etc/hosts \
    --symlink sandbox/passwd /etc/passwd --symlink sandbox/group /etc/group --bind . /work --remount-ro /dev \
    --remount-ro / --chdir /work --setenv PATH /usr/local/bin:/usr/bin:/bin --setenv HOME /tmp \
    --setenv LANG C.UTF-8 --setenv TERM dumb /bin/bash --norc -c true";
/// A weaker sandbox: its root and `/dev` can be written, and it can make user namespaces.
const LIGHT: &str = "--unshare-all --die-with-parent --new-session --clearenv --cap-drop ALL \
    --ro-bind /usr /usr --ro-bind-try /etc/alternatives /etc/alternatives --symlink usr/bin /bin \
    --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp \
    --bind . /work --chdir /work /bin/bash --norc -c true";

fn main() -> Result<(), Box<dyn Error>> {
    let is_smoke = std::env::args().any(|argument| argument == "--smoke");
    let (sizes, rounds): (&[usize], _) = if is_smoke { (&[200], 1) } else { (&[1000, 10_000], 41) };
    println!("| Files | Job | Kit | Peer | Ratio |\n|--:|---|--:|--:|--:|");
    sizes.iter().try_for_each(|files| measure(*files, rounds))
}

fn measure(files: usize, rounds: usize) -> Result<(), Box<dyn Error>> {
    let temporary = tempfile::tempdir()?;
    let (around, tree) = (temporary.path(), &temporary.path().join("tree"));
    for number in 0..files {
        let path = tree.join(name(number));
        fs::create_dir_all(path.parent().ok_or("no parent")?)?;
        fs::write(path, source(number))?;
    }
    fs::write(tree.join(".gitignore"), "/target\n*.log\nnode_modules/\n")?;

    // The tree has no `.git` yet, which `cp` would copy and a draft would not.
    compare(
        (files, "`Draft::open`, `cp -r`", rounds.div_ceil(4)),
        |round| drop(Draft::open(tree, around.join(format!("draft-{round}"))).unwrap()),
        |round| drop(run(around, "cp", &format!("-r tree copy-{round}"))),
    );

    run(tree, "git", "init -q");
    run(tree, "git", "add .");
    run(
        tree,
        "git",
        "-c gc.auto=0 -c user.name=Ada -c user.email=ada@example.com commit -qm first",
    );
    let folder = Folder::open(tree)?;
    let check = |found: String| assert_eq!(found.lines().count(), files / 100);
    compare(
        (files, "`search_files`, `rg`", rounds),
        |_| check(folder.search(r"needle_\w+", "", None).unwrap()),
        |_| check(run(tree, "rg", r"--no-config -n needle_\w+ .")),
    );

    // Git gets the same changes in a checkout of its own.
    let draft = Draft::open(tree, around.join("draft"))?;
    let checkout = &around.join("checkout");
    run(around, "git", "clone -q tree checkout");
    for number in 0..CHANGED {
        let text = source(number) + "// changed\n";
        draft.write(&name(number), text.as_bytes())?;
        fs::write(checkout.join(name(number)), text)?;
    }
    // Git reads each file that is as new as its index.
    std::thread::sleep(Duration::from_millis(1100));
    run(checkout, "git", "status");
    compare(
        (files, "the preview, `git status`", rounds),
        |_| assert_eq!(draft.original().preview().unwrap().matches("+// changed").count(), CHANGED),
        |_| assert_eq!(run(checkout, "git", "status --short").lines().count(), CHANGED),
    );

    let (sandbox, call) = (Sandbox::new(&draft)?, CallInfo::unique());
    for (job, options) in [("a command, `bwrap`", BARE), ("a command, a lighter `bwrap`", LIGHT)] {
        compare(
            (files, job, rounds),
            |_| assert_eq!(block_on(sandbox.run("true", &call)).unwrap().exit, Exit::Status(0)),
            |_| drop(run(tree, "bwrap", options)),
        );
    }
    Ok(())
}

fn name(number: usize) -> String {
    format!("crate{}/module{}/file{number}.rs", number / 200, number / 20)
}

/// About 5 KB. One file in a hundred has a match.
fn source(number: usize) -> String {
    let word = if number.is_multiple_of(100) { "needle" } else { "thread" };
    let line =
        |line| format!("pub fn item_{number}_{line}(input: u32) -> u32 {{ input + {line} }}\n");
    (0..20 + number % 150).map(line).collect::<String>() + &format!("// {word}_{number}\n")
}

fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output =
        Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Prints medians. The ratio is taken within each round, since the machine's speed drifts.
fn compare((files, job, rounds): (usize, &str, usize), kit: impl Fn(usize), peer: impl Fn(usize)) {
    let time = |work: &dyn Fn(usize), round| {
        let start = Instant::now();
        work(round);
        start.elapsed().as_secs_f64() * 1e3
    };
    let times: Vec<_> = (0..rounds).map(|round| (time(&kit, round), time(&peer, round))).collect();
    let median = |of: fn(&(f64, f64)) -> f64| {
        let mut values: Vec<_> = times.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let (kit, peer, ratio) = (median(|it| it.0), median(|it| it.1), median(|it| it.0 / it.1));
    println!("| {files} | {job} | {kit:.1} ms | {peer:.1} ms | {ratio:.2} |");
}
