//! From a path as a model wrote it to the real one, judging each name on the way.

use std::path::{Component, Path};
use std::sync::Arc;
use std::{fmt, io};

use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, Metadata};
use guarded_tools::ToolError;

use super::beneath;
use super::hidden::{Hidden, Scope};
use super::patterns::{Pattern, Patterns};
use super::platform::Stamp;
use crate::files::error::{At, Result, refuse, shown};

pub(crate) const MAX_DEPTH: usize = 128;
const MAX_LINKS: usize = 40;

pub(crate) struct Tree {
    pub dir: Dir,
    pub hidden: Arc<Hidden>,
}

/// The compiled patterns are left out, because they fill many screens.
impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree").field("root", &self.hidden.root).finish_non_exhaustive()
    }
}

/// Which links a path is followed through.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Links {
    All,
    AllButLast,
    None,
}

/// A path that the model may see.
pub(crate) struct Place {
    pub path: String,
    /// `None` if nothing is there.
    pub found: Option<Metadata>,
    /// That of the folder itself if it is one, else that of the folder that holds it.
    pub(super) scope: Scope,
}

pub(crate) enum Refusal {
    Outside,
    Hidden,
    Io(io::Error),
}

/// A place on the way, with its handle if it is a folder.
struct Step(Place, Option<Dir>);

impl Tree {
    pub fn open(path: &Path, patterns: &[Pattern]) -> io::Result<Self> {
        let root = path.canonicalize().on_host("open the folder", path)?;
        let dir = Dir::open_ambient_dir(&root, ambient_authority());
        let dir = dir.on_host("open the folder", path)?;
        let patterns = Patterns::new(patterns, [&root, &std::path::absolute(path)?])?;
        Ok(Self { hidden: Arc::new(Hidden::new(root, dir.try_clone()?, patterns)), dir })
    }

    pub fn locate(&self, path: &str, links: Links) -> Result<Place> {
        self.resolve(path, links).map_err(|refusal| refusal.about(path))
    }

    /// Whether a rule hides this path or a folder above it. No link is followed.
    pub fn hides(&self, path: &str) -> bool {
        matches!(self.resolve(path, Links::None), Err(Refusal::Hidden))
    }

    pub fn resolve(&self, path: &str, links: Links) -> Result<Place, Refusal> {
        let found = Some(self.dir.dir_metadata()?);
        let top = Place { path: String::new(), found, scope: self.hidden.top()? };
        let (mut here, mut above) = (Step(top, Some(self.dir.try_clone()?)), Vec::new());
        // A command prints absolute paths, and a model passes them on.
        let path = Path::new(path);
        let mut ahead = names(path.strip_prefix(&self.hidden.root).unwrap_or(path))?;
        let mut followed = 0;

        while let Some(name) = ahead.pop() {
            if name == ".." {
                here = above.pop().ok_or(Refusal::Outside)?;
                continue;
            }
            let is_last = ahead.is_empty();
            let next = self.step(&here, &name, is_last)?;
            let follows = links == Links::All || (links == Links::AllButLast && !is_last);
            match (&here.1, &next.0.found) {
                (Some(dir), Some(found)) if found.is_symlink() && follows => {
                    followed += 1;
                    ahead.extend(names(&dir.read_link_contents(&name)?)?);
                }
                _ => above.push(std::mem::replace(&mut here, next)),
            }
            if followed > MAX_LINKS || above.len() > MAX_DEPTH {
                return Err(io::Error::other("too many links or folders on the way").into());
            }
        }
        Ok(here.0)
    }

    fn step(&self, Step(from, dir): &Step, name: &str, is_last: bool) -> Result<Step, Refusal> {
        let path = beneath::join(&from.path, name);
        let found = dir.as_ref().map(|dir| beneath::stat(dir, name)).transpose()?.flatten();
        let is_dir = found.as_ref().map_or(!is_last, Metadata::is_dir);
        if self.hidden.hides(&from.scope, &path, is_dir) {
            return Err(Refusal::Hidden);
        }
        if let (Some(dir), Some(found)) = (dir, &found)
            && is_alias(dir, name, found)?
        {
            return Err(io::Error::other("write the name exactly as it is listed").into());
        }
        let scope =
            if is_dir { self.hidden.enter(&from.scope, &path)? } else { from.scope.clone() };
        let dir = dir.as_ref().filter(|_| is_dir && found.is_some());
        let dir = dir.map(|dir| dir.open_dir_nofollow(name)).transpose()?;
        Ok(Step(Place { path, found, scope }, dir))
    }

    pub fn open_file(&self, place: &Place) -> Result<(File, Metadata)> {
        let (folder, name) = beneath::split(&place.path);
        match &place.found {
            Some(found) if found.is_dir() => {
                refuse(format_args!("`{}` is a folder; list its files", shown(&place.path)))
            }
            Some(found) if !found.is_file() => {
                refuse(format_args!("`{}` is not a regular file", shown(&place.path)))
            }
            _ => beneath::open_dir(&self.dir, folder)
                .and_then(|dir| beneath::open_file(&dir, name))
                .at(&place.path),
        }
    }
}

/// The names of a relative path, last first.
fn names(path: &Path) -> Result<Vec<String>, Refusal> {
    let named = path.components().rev().filter(|part| *part != Component::CurDir);
    named
        .map(|part| match (part, part.as_os_str().to_str()) {
            (Component::Normal(_) | Component::ParentDir, Some(name)) => Ok(name.to_owned()),
            _ => Err(Refusal::Outside),
        })
        .collect()
}

/// Whether the file system has taken `name` for another, which the rules might hide.
fn is_alias(dir: &Dir, name: &str, found: &Metadata) -> io::Result<bool> {
    let upper = name.to_ascii_uppercase();
    let other = if upper == name { name.to_ascii_lowercase() } else { upper };
    let is_same = |twin: Metadata| Stamp::of(&twin) == Stamp::of(found);
    if cfg!(unix) && name.is_ascii() && !dir.symlink_metadata(other).is_ok_and(is_same) {
        return Ok(false);
    }
    Ok(!dir.entries()?.flatten().any(|entry| entry.file_name() == name))
}

impl Refusal {
    pub fn about(self, path: &str) -> ToolError {
        let path = shown(path);
        ToolError::visible(match self {
            Self::Outside => format!(
                "`{path}` leads out of the folder; give a path inside it, such as src/main.rs"
            ),
            Self::Hidden => format!(
                "`{path}` is off limits: it is ignored, may hold secrets, or belongs to git"
            ),
            Self::Io(error) => format!("`{path}`: {error}"),
        })
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
