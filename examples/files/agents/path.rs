//! Paths as a model writes them, and what it is told when one does not work.

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use guarded_tools::{ToolError, input};

// `cap-std` is what confines a path. This check is here to tell the model what to correct.
#[input]
#[derive(Default)]
pub struct Inside(#[arg(max_len = 4096, check = is_relative)] String);

fn is_relative(path: &str) -> Result<(), &'static str> {
    let plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if Path::new(path).components().all(plain) && !path.contains('\0') {
        Ok(())
    } else {
        Err("a path relative to the folder, without a leading `/`, `..` or a NUL character")
    }
}

impl Inside {
    /// Without `.` parts or a trailing slash. The folder itself is `.`.
    pub fn to_path(&self) -> PathBuf {
        let parts = Path::new(&self.0).components().filter(|part| *part != Component::CurDir);
        let path: PathBuf = parts.collect();
        if path.as_os_str().is_empty() { ".".into() } else { path }
    }

    pub fn ends_in_slash(&self) -> bool {
        self.0.ends_with(std::path::is_separator)
    }
}

impl fmt::Display for Inside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.to_path().display())
    }
}

/// These errors name no path, so they show the model nothing of the machine around the folder.
pub fn explain(error: io::Error) -> ToolError {
    match error.kind() {
        io::ErrorKind::NotFound => ToolError::visible("there is no such file or directory"),
        io::ErrorKind::NotADirectory => {
            ToolError::visible("the path has a file where a directory is needed")
        }
        io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            ToolError::visible("a link on the path is absolute or leads out of the folder")
        }
        _ => ToolError::visible(error),
    }
}
