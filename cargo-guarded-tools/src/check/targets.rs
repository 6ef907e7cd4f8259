//! The targets that can hold tools, so that none is passed over in silence.

use std::fmt;
use std::path::PathBuf;

use cargo_metadata::Package;
use regex_lite::Regex;
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Target {
    pub package: String,
    pub kind: Kind,
    #[serde(rename = "target")]
    pub name: String,
    #[serde(rename = "file")]
    pub source: PathBuf,
    pub required_features: Vec<String>,
    /// Whether the user takes it to be checked. Tests are read only on request.
    #[serde(skip)]
    pub is_expected: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Lib,
    Bin,
    Example,
    Test,
    Bench,
}

/// A package can have tools if it depends on the library, or on a crate that may re-export it.
pub fn of(package: &Package) -> Vec<Target> {
    let mut dependencies = package.dependencies.iter();
    if !dependencies.any(|it| {
        it.name == "guarded-tools" || it.source.as_ref().is_none_or(|source| !source.is_crates_io())
    }) {
        return Vec::new();
    }
    let targets = package.targets.iter().filter_map(|target| {
        let kind = match target {
            _ if target.is_custom_build() || target.is_proc_macro() => return None,
            _ if target.is_bin() => Kind::Bin,
            _ if target.is_example() => Kind::Example,
            _ if target.is_test() => Kind::Test,
            _ if target.is_bench() => Kind::Bench,
            _ => Kind::Lib,
        };
        Some(Target {
            package: package.name.to_string(),
            kind,
            name: target.name.clone(),
            source: target.src_path.clone().into(),
            required_features: target.required_features.clone(),
            is_expected: matches!(kind, Kind::Lib | Kind::Bin),
        })
    });
    targets.collect()
}

/// `-p` takes a name with or without a version, a pattern with `*` and `?`, or a package's id.
pub fn is_named_by(package: &Package, spec: &str) -> bool {
    let name = regex_lite::escape(spec.split('@').next().unwrap_or_default());
    let pattern = format!("^{}$", name.replace(r"\*", ".*").replace(r"\?", "."));
    package.id.repr == spec || Regex::new(&pattern).is_ok_and(|it| it.is_match(&package.name))
}

impl Target {
    /// How to have it checked.
    pub fn help(&self) -> String {
        match (self.kind, &self.required_features[..]) {
            (_, []) => "move its tools to a library or a binary, if it has any".to_owned(),
            (_, features) => {
                format!("pass `--features {}`, or `--all-features`", features.join(","))
            }
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.serialize(&mut *f)?;
        write!(f, " `{}` of `{}`", self.name, self.package)
    }
}
