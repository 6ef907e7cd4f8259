//! Builds the target so that its binary can be read. Nothing that is built is run.

use std::collections::HashSet;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_config2::Config;
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand, Package};

use super::targets::{self, Kind, Target};

/// These follow the user's flags, and so win over them and over the profile.
const RUSTFLAGS: &[&str] = &[
    "-Clink-arg=-Wl,--emit-relocs",
    "-Csymbol-mangling-version=v0",
    // An optimiser would merge a capability's methods into the tool.
    "-Copt-level=0",
    "-Clto=off",
    "-Cstrip=none",
    // The rules know the C library by its exports. Its insides would raise false alarms.
    "-Ctarget-feature=-crt-static",
];

/// The options that go to cargo as they are.
#[derive(clap::Args)]
pub struct Selection {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Package to check
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// Check every package in the workspace
    #[arg(long)]
    workspace: bool,
    /// Check this binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Check this example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Check every example
    #[arg(long)]
    examples: bool,
    /// Check this integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Check this benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Space or comma separated list of features to activate
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Activate all available features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Build for this Linux target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Assert that Cargo.lock will remain unchanged
    #[arg(long)]
    locked: bool,
    /// Run without accessing the network
    #[arg(long)]
    offline: bool,
}

pub struct Cargo<'a> {
    selection: &'a Selection,
    program: PathBuf,
    rustflags: String,
    folder: PathBuf,
    workspace: PathBuf,
    pub targets: Vec<Target>,
}

/// What one run of cargo has made.
#[derive(Default)]
pub struct Built {
    pub binaries: Vec<PathBuf>,
    /// The libraries of the workspace and of other path dependencies.
    pub libraries: Vec<PathBuf>,
    /// Their libraries for C, which hold their dependencies too, each with its sources' folder.
    pub bundles: Vec<(PathBuf, PathBuf)>,
    pub local_crates: HashSet<String>,
    /// The root files of the targets that are among the binaries and libraries.
    pub sources: HashSet<PathBuf>,
}

impl Selection {
    fn names_a_target(&self) -> bool {
        self.examples
            || [&self.bin, &self.example, &self.test, &self.bench]
                .iter()
                .any(|names| !names.is_empty())
    }

    fn selects(&self, package: &Package, metadata: &Metadata) -> bool {
        match &self.package[..] {
            _ if self.workspace => true,
            [] => metadata.workspace_default_members.contains(&package.id),
            specs => specs.iter().any(|spec| targets::is_named_by(package, spec)),
        }
    }

    /// The targets that the command is about. Those that were named are built, or cargo fails.
    fn targets(&self, metadata: &Metadata) -> Vec<Target> {
        let packages = metadata.packages.iter().filter(|package| self.selects(package, metadata));
        let mut targets: Vec<_> = packages.flat_map(targets::of).collect();
        if self.names_a_target() {
            let is_wanted = |target: &Target| self.examples || self.example.contains(&target.name);
            targets.retain(|target| target.kind == Kind::Example && is_wanted(target));
            targets.iter_mut().for_each(|target| target.is_expected = true);
        }
        targets
    }

    fn arguments(&self) -> Vec<String> {
        let lists = [
            ("package", &self.package[..]),
            ("bin", &self.bin),
            ("example", &self.example),
            ("test", &self.test),
            ("bench", &self.bench),
            ("features", &self.features),
            ("target", self.target.as_slice()),
        ];
        let switches = [
            ("--workspace", self.workspace),
            ("--examples", self.examples),
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--locked", self.locked),
            ("--offline", self.offline),
        ];
        let values =
            lists.iter().flat_map(|(key, list)| list.iter().map(move |it| format!("--{key}={it}")));
        let switches =
            switches.iter().filter(|(_, is_on)| *is_on).map(|(key, _)| (*key).to_owned());
        values.chain(switches).collect()
    }
}

impl<'a> Cargo<'a> {
    pub fn new(selection: &'a Selection) -> Result<Self> {
        let config = Config::load().context("cargo's configuration cannot be read")?;
        let [target] = &config.build_target_for_config(&selection.target)?[..] else {
            bail!("cargo is set to build for several targets; pick one with `--target`");
        };
        ensure_readable(target.triple())?;
        // Cargo takes its flags from one place only, so the user's are repeated before ours.
        let mut rustflags = config.rustflags(target)?.unwrap_or_default();
        RUSTFLAGS.iter().for_each(|flag| rustflags.push(*flag));

        let mut metadata = MetadataCommand::new();
        if let Some(path) = &selection.manifest_path {
            metadata.manifest_path(path);
        }
        let metadata = metadata.no_deps().exec()?;
        Ok(Self {
            selection,
            targets: selection.targets(&metadata),
            workspace: metadata.workspace_root.into(),
            program: config.cargo().into(),
            rustflags: rustflags.encode()?,
            folder: metadata.target_directory.join("guarded-tools").into(),
        })
    }

    /// The targets that were named, or else the libraries and binaries.
    pub fn build(&self) -> Result<Built> {
        self.run(&["build"])
    }

    pub fn build_unit_tests(&self) -> Result<Built> {
        self.run(&["test", "--no-run", "--lib"])
    }

    fn run(&self, command: &[&str]) -> Result<Built> {
        let manifest = self.selection.manifest_path.as_deref();
        let mut cargo = Command::new(&self.program)
            .args(command)
            .args(self.selection.arguments())
            .args(manifest.iter().flat_map(|path| [Path::new("--manifest-path"), path]))
            .args([Path::new("--target-dir"), &self.folder])
            .arg("--message-format=json-render-diagnostics")
            .env("CARGO_ENCODED_RUSTFLAGS", &self.rustflags)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("GUARDED_TOOLS_CHECK", "1")
            .stdout(Stdio::piped())
            .spawn()
            .context("cargo cannot be started")?;
        let output = BufReader::new(cargo.stdout.take().context("cargo has no output")?);
        let messages: Result<Vec<_>, _> = Message::parse_stream(output).collect();
        ensure!(cargo.wait()?.success(), "the build failed");
        let mut built = Built::default();
        for message in messages? {
            if let Message::CompilerArtifact(artifact) = message {
                built.add(artifact, &self.workspace);
            }
        }
        built.binaries.sort();
        Ok(built)
    }
}

impl Built {
    fn add(&mut self, artifact: Artifact, workspace: &Path) {
        let name = artifact.target.name.replace('-', "_");
        let rlib = artifact.filenames.iter().find(|file| file.extension() == Some("rlib"));
        if rlib.is_some() || artifact.executable.is_some() {
            self.sources.insert(artifact.target.src_path.clone().into());
        }
        if artifact.package_id.repr.starts_with("path+") && name != "guarded_tools" {
            self.libraries.extend(rlib.map(Into::into));
            self.local_crates.insert(name);
            let is_bundle = artifact.target.is_cdylib() || artifact.target.is_staticlib();
            if let (true, None, Some(file)) =
                (is_bundle, rlib.or(artifact.executable.as_ref()), artifact.filenames.first())
            {
                // A tool's label names its file from the workspace's root.
                let folder = artifact.target.src_path.as_std_path().with_file_name("");
                let folder = folder.strip_prefix(workspace).unwrap_or(&folder);
                self.bundles.push((file.into(), folder.into()));
            }
        }
        self.binaries.extend(artifact.executable.map(Into::into));
    }
}

fn ensure_readable(triple: &str) -> Result<()> {
    ensure!(
        triple == "x86_64-unknown-linux-gnu",
        "the check cannot read a binary for `{triple}`; it needs Linux on x86-64 with glibc, so \
         run it in CI, or cross-build with `--target x86_64-unknown-linux-gnu`"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::ensure_readable;

    #[test]
    fn other_platforms_are_refused_by_name() {
        assert!(ensure_readable("x86_64-unknown-linux-gnu").is_ok());
        for triple in ["aarch64-apple-darwin", "x86_64-pc-windows-msvc", "i686-unknown-linux-gnu"] {
            assert!(ensure_readable(triple).unwrap_err().to_string().contains(triple));
        }
    }
}
