//! What a library costs at compile time: `cargo check` after an edit, and the crates that it builds.
//!
//! Each gets a project of its own under `target/compile`, so that no features are shared.

mod projects;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use guarded_tools_bench::table;
use guarded_tools_bench::timing::{Timing, is_smoke_run};

use self::projects::{EDITED, Project};

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> io::Result<()> {
    let (tools, edits) = if is_smoke_run() { (2, 1) } else { (200, 11) };
    projects::ALL.iter().try_for_each(Project::create)?;

    let with_tools = || projects::ALL.iter().filter_map(|project| Some((project, project.source?)));
    let round = |edit: usize| {
        let edited = |source: String| source.replace(EDITED, &format!("edit {edit:04}"));
        with_tools().map(|(project, source)| project.check(&edited(source(tools)))).collect()
    };
    // The first round builds the dependencies and fills the incremental cache.
    let rounds = (0..=edits).map(round).collect::<io::Result<Vec<_>>>()?;
    table::header(&format!("{tools} tools"), ["`cargo check` after an edit", "ratio"]);
    for ((project, _), time) in with_tools().zip(Timing::of(&rounds[1..])) {
        table::row(project.name, [table::time(time.nanos), format!("{:.2}", time.ratio)]);
    }

    table::header("", ["crates built"]);
    for project in &projects::ALL {
        table::row(project.name, [project.crates()?.to_string()]);
    }
    Ok(())
}

impl Project {
    fn folder(&self) -> PathBuf {
        Path::new(BENCH).join("target/compile").join(self.name)
    }

    fn create(&self) -> io::Result<()> {
        let (folder, Self { name, dependencies, .. }) = (self.folder(), self);
        let package = format!("name = \"with-{name}\"\nedition = \"2024\"");
        let manifest = format!("[package]\n{package}\n[workspace]\n[dependencies]\n{dependencies}");
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/lib.rs"), "")?;
        fs::copy(Path::new(BENCH).join("Cargo.lock"), folder.join("Cargo.lock")).map(drop)
    }

    /// The nanoseconds that it takes to check this source.
    fn check(&self, source: &str) -> io::Result<f64> {
        fs::write(self.folder().join("src/lib.rs"), source)?;
        let start = Instant::now();
        self.cargo(&["check", "--target-dir", "../target"])?;
        Ok(start.elapsed().as_nanos() as f64)
    }

    /// The library and all that it needs, build scripts' and macros' dependencies included.
    fn crates(&self) -> io::Result<usize> {
        let tree = self.cargo(&["tree", "--edges", "no-dev", "--prefix", "none"])?;
        let crates = tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)"));
        Ok(crates.collect::<BTreeSet<_>>().len())
    }

    fn cargo(&self, arguments: &[&str]) -> io::Result<String> {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments).arg("--quiet").current_dir(self.folder());
        let output = cargo.env("CARGO_INCREMENTAL", "1").stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err(io::Error::other(format!("{cargo:?} failed")));
        }
        String::from_utf8(output.stdout).map_err(io::Error::other)
    }
}
