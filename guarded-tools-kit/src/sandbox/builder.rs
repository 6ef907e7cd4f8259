//! Setting a sandbox up, and proving that it works.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use super::handle::Sandbox;
use super::limits::{Limits, MAX_TIME};
use super::listed::Listed;
use super::output::Exit;
use super::recipe::Recipe;
use super::run;
use crate::files::Draft;

const PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const INSTALL: &str = "the sandbox needs bubblewrap 0.8 or later, and `bwrap` is not on the PATH; \
                       install it, as with `apt install bubblewrap` or `dnf install bubblewrap`";
const MEND: &str = "It needs bubblewrap 0.8 or later, /bin/bash, and the right to make user \
    namespaces. On Ubuntu 24.04 and later, give `bwrap` an AppArmor profile that allows `userns`. \
    In a container, its seccomp and AppArmor profiles must allow namespaces and a new /proc.";

/// The settings of a [`Sandbox`].
#[derive(Clone)]
#[must_use]
pub struct SandboxBuilder {
    draft: Draft,
    limits: Limits,
    env: Vec<(OsString, OsString)>,
    read_only: Vec<PathBuf>,
}

impl Sandbox {
    /// A sandbox with the system's programs, and the default limits.
    ///
    /// It fails, and says what to mend, if a trial command cannot be confined here.
    pub fn new(draft: &Draft) -> io::Result<Self> {
        Self::builder(draft).build()
    }

    /// For other folders, variables or limits.
    pub fn builder(draft: &Draft) -> SandboxBuilder {
        let env = [("PATH", PATH), ("HOME", "/tmp"), ("LANG", "C.UTF-8"), ("TERM", "dumb")];
        let env = env.map(|(name, value)| (name.into(), value.into())).into();
        SandboxBuilder {
            draft: draft.clone(),
            limits: Limits::default(),
            env,
            read_only: Vec::new(),
        }
    }
}

impl SandboxBuilder {
    /// Lets commands read all that is in this folder, at its own path.
    ///
    /// A relative path names a hidden folder of the project, such as `node_modules`. `.git` gives
    /// the history, which may hold secrets, and the index, but no hooks, remotes or credentials.
    /// It needs a draft of the repository's top folder. Any other git folder is refused.
    ///
    /// If the folder is a checkout, or holds the project's repository, that `.git` is filtered in
    /// the same way. Other repositories deeper in it are shown whole.
    pub fn read_only(mut self, folder: impl Into<PathBuf>) -> Self {
        self.read_only.push(folder.into());
        self
    }

    /// Adds rustup's toolchains, and cargo's programs and downloaded crates, where the host has
    /// them. Cargo's credentials and configuration stay out.
    pub fn rust_toolchain(mut self) -> Self {
        let home = |variable, name| {
            let default = || Some(env::home_dir()?.join(name));
            env::var_os(variable).map(PathBuf::from).or_else(default)?.canonicalize().ok()
        };
        if let Some(rustup) = home("RUSTUP_HOME", ".rustup") {
            self = self.env("RUSTUP_HOME", &rustup).read_only(rustup);
        }
        if let Some(cargo) = home("CARGO_HOME", ".cargo") {
            let parts = ["bin", "registry", "git"].map(|part| cargo.join(part));
            self.read_only.extend(parts.into_iter().filter(|part| part.is_dir()));
            let mut path = cargo.join("bin").into_os_string();
            path.push(":");
            path.push(
                self.env
                    .iter()
                    .rfind(|(name, _)| name == "PATH")
                    .map_or(PATH.as_ref(), |it| &*it.1),
            );
            self = self.env("PATH", path).env("CARGO_HOME", cargo);
        }
        self.env("CARGO_NET_OFFLINE", "true")
    }

    /// Sets a variable, which the model can read. `PATH`, `HOME`, `LANG` and `TERM` have defaults.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// How long a command may run: 120 s by default, and an hour at most.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.limits.time = limit;
        self
    }

    /// How much output is kept, half from its start and half from its end. The default is 40,000.
    pub fn max_output_bytes(mut self, bytes: usize) -> Self {
        self.limits.output = bytes;
        self
    }

    /// The memory of a command's processes together, and the size of `/tmp`. The default is 4 GiB.
    pub fn max_memory_bytes(mut self, bytes: u64) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// The size of each file that a command writes. The default is 1 GiB.
    pub fn max_file_bytes(mut self, bytes: u64) -> Self {
        self.limits.file = bytes;
        self
    }

    /// Runs a trial command, and fails if that cannot be confined here.
    pub fn build(self) -> io::Result<Sandbox> {
        if !cfg!(target_os = "linux") {
            let text = "the sandbox needs Linux; use a virtual machine, or leave `run_command` out";
            return Err(io::Error::new(ErrorKind::Unsupported, text));
        }
        let Self { draft, limits, env, read_only } = self;
        if limits.time > MAX_TIME {
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                "the time limit is at most an hour",
            ));
        }
        let listed = Listed::new(&draft.state.original, read_only)?;
        let mut recipe = Recipe { bwrap: find_bwrap()?, draft, limits, env, listed };

        recipe.limits = Limits { memory: limits.memory, ..Limits::default() };
        let failure = match run::run(&recipe, "true", &|| false) {
            Ok(output) if output.exit == Exit::Status(0) => {
                return Ok(Sandbox { recipe: Arc::new(Recipe { limits, ..recipe }) });
            }
            Ok(output) => output.to_string(),
            Err(error) => error.to_string(),
        };
        Err(io::Error::other(format!("the sandbox cannot work here. {}\n{MEND}", failure.trim())))
    }
}

/// A relative entry of the `PATH` could name a program in the project.
fn find_bwrap() -> io::Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| PATH.into());
    let mut candidates = env::split_paths(&path).map(|folder| folder.join("bwrap"));
    let found = candidates.find(|file| file.is_absolute() && file.is_file());
    found.ok_or_else(|| io::Error::new(ErrorKind::NotFound, INSTALL))
}

// The variables are left out, because their values can be tokens.
impl fmt::Debug for SandboxBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SandboxBuilder")
            .field("draft", &self.draft)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
