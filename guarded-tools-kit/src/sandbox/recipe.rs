//! bubblewrap's command line.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::git;
use super::limits::Limits;
use super::listed::Listed;
use crate::files::Draft;
use crate::files::error::{At, Result, refuse, shown};
use crate::files::tree::{beneath, git_dirs};

const ISOLATION: &str = "--unshare-all --unshare-user --disable-userns --die-with-parent \
                         --new-session --as-pid-1 --cap-drop ALL --hostname sandbox --clearenv \
                         --uid 1000 --gid 1000";
const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
/// Made up, since programs look up their host and their user. Other owners appear as 65534.
const ETC: [(&str, &str); 3] = [
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
    ("passwd", "sandbox:x:1000:1000::/tmp:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n"),
    ("group", "sandbox:x:1000:\nnogroup:x:65534:\n"),
];
const MAX_PROCESSES: u32 = 4096;

/// Process 1 of the sandbox. When it ends, the kernel ends all others before bubblewrap returns.
///
/// bubblewrap has used up standard input and output, so all output goes to standard error. It also
/// passes on any descriptor that the host has inherited, and those are closed here.
const FIRST: &str = r#"exec </dev/null >&2
for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}>&-; done; unset fd
ulimit -c 0; ulimit -d "$2" -f "$3" -u "$4" 2>/dev/null
(eval "set --; $1"); exit"#;

pub(super) struct Recipe {
    pub bwrap: PathBuf,
    pub draft: Draft,
    pub limits: Limits,
    pub env: Vec<(OsString, OsString)>,
    pub listed: Listed,
}

impl Recipe {
    /// The draft must be locked until the command has ended.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub fn command(&self, script: &str) -> Result<Command> {
        let (root, Limits { memory, file, .. }) = (self.root(), self.limits);
        let mut command = Command::new(&self.bwrap);
        command.env_clear().current_dir("/").args(ISOLATION.split_whitespace());
        for path in SYSTEM {
            match fs::read_link(path) {
                Ok(target) if path != "/usr" => command.arg("--symlink").arg(target).arg(path),
                _ => command.args(["--ro-bind-try", path, path]),
            };
        }
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        for path in ["/tmp", "/dev/shm"] {
            command.args(["--size", &memory.to_string(), "--tmpfs", path]);
        }
        self.make_up_etc(&mut command).at("the draft")?;
        for path in &self.listed.outside {
            mount(&mut command, "--ro-bind", path, path);
        }
        self.filter_git(&mut command, &self.listed.git_outside, "outside")?;
        // This comes after the others, so it covers the original if one of them holds that.
        mount(&mut command, "--bind", self.draft.path(), root);
        for path in &self.listed.inside {
            self.mount_inside(&mut command, path)?;
        }
        self.filter_git(&mut command, &self.listed.git_inside, "inside")?;
        command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir"]).arg(root);
        for (name, value) in &self.env {
            command.arg("--setenv").args([name, value]);
        }
        command.args([
            "--seccomp",
            "0",
            "--info-fd",
            "1",
            "--",
            "/bin/bash",
            "--norc",
            "-c",
            FIRST,
            "bash",
        ]);
        command
            .arg(script)
            .args([memory >> 10, file >> 10, MAX_PROCESSES.into()].map(|it| it.to_string()));
        Ok(command)
    }

    fn root(&self) -> &Path {
        &self.draft.state.original.hidden.root
    }

    /// One mount and three links, since bubblewrap reads the whole table of mounts for each.
    fn make_up_etc(&self, command: &mut Command) -> io::Result<()> {
        let state = &self.draft.state;
        state.dir.create_dir_all("etc")?;
        mount(command, "--ro-bind", state.path.join("etc"), "/etc/sandbox");
        for (name, text) in ETC {
            self.own_file(&format!("etc/{name}"), text)?;
            let place = Path::new("/etc").join(name);
            if !self.listed.outside.contains(&place) {
                mount(command, "--symlink", format!("sandbox/{name}"), place);
            }
        }
        Ok(())
    }

    fn mount_inside(&self, command: &mut Command, path: &str) -> Result<()> {
        // bubblewrap would follow a link that an earlier command has left on the way.
        if beneath::make_dir(&self.draft.state.copy.dir, path).is_err() {
            return refuse(format_args!(
                "nothing ran, since a file or a link is in the way of `{}`; discard that change",
                shown(path)
            ));
        }
        let place = self.root().join(path);
        if path != ".git" {
            beneath::open_dir(&self.draft.state.original.dir, path).at(path)?;
            mount(command, "--ro-bind", &place, &place);
            return Ok(());
        }
        let (own, shared) = git_dirs(self.root());
        self.mount_git(command, &place, (&own, &shared), "git-config").at(path)
    }

    /// Covers git folders that a listed folder has brought in whole.
    fn filter_git(&self, command: &mut Command, folders: &[PathBuf], side: &str) -> Result<()> {
        folders.iter().enumerate().try_for_each(|(number, folder)| {
            let config_name = format!("git-config-{side}-{number}");
            self.mount_git(command, folder, (folder, folder), &config_name).at(".git")
        })
    }

    fn mount_git(
        &self,
        command: &mut Command,
        place: &Path,
        (own, shared): (&Path, &Path),
        config_name: &str,
    ) -> io::Result<()> {
        command.arg("--tmpfs").arg(place);
        for (name, source) in git::parts(own, shared)? {
            mount(command, "--ro-bind-try", source, place.join(name));
        }
        let config = self.own_file(config_name, &git::config(shared)?)?;
        mount(command, "--ro-bind", config, place.join("config"));
        command.arg("--remount-ro").arg(place);
        Ok(())
    }

    /// A file beside the copy, where no command can change it.
    fn own_file(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let state = &self.draft.state;
        if !state.dir.read(name).is_ok_and(|bytes| bytes == text.as_bytes()) {
            state.dir.write(name, text)?;
        }
        Ok(state.path.join(name))
    }
}

fn mount(command: &mut Command, how: &str, from: impl AsRef<OsStr>, to: impl AsRef<OsStr>) {
    command.arg(how).arg(from).arg(to);
}
