//! The capabilities over the temporary folder. Its files and its commands are real.
//!
//! Paths are judged by their text, since the folder starts with no links. The `files` example shows
//! how to confine a folder that may have some.

use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use guarded_tools::{ToolError, capability};

#[capability(permissions = "read:files", external_data = true, data_scope = "session")]
#[derive(Clone)]
pub struct FileReader(pub PathBuf);

#[capability(permissions = "write:files", external_data = false, data_scope = "session")]
#[derive(Clone)]
pub struct FileWriter(pub PathBuf);

/// Runs a few of cargo's commands, offline. It is no sandbox.
#[capability(permissions = "execute:cargo", external_data = true)]
#[derive(Clone)]
pub struct Shell(pub PathBuf);

pub fn is_inside(path: &str) -> Result<(), &'static str> {
    let plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    match Path::new(path).components().all(plain) {
        true => Ok(()),
        false => Err("a path relative to the checkout, without a leading `/` or `..`"),
    }
}

fn locate(root: &Path, path: &str) -> Result<PathBuf, ToolError> {
    is_inside(path).map_err(|expected| ToolError::visible(format!("expected {expected}")))?;
    Ok(root.join(path))
}

impl FileReader {
    /// Gives `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<String>, ToolError> {
        match fs::read_to_string(locate(&self.0, path)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(ToolError::visible),
        }
    }
}

impl FileWriter {
    pub fn write(&self, path: &str, content: &str) -> Result<(), ToolError> {
        let file = locate(&self.0, path)?;
        let made = file.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&file, content)).map_err(ToolError::visible)
    }
}

impl Shell {
    /// A command that exits with a failure is an error, with its output for the model.
    pub fn run(&self, command: &str) -> Result<String, ToolError> {
        let words: Vec<_> = command.split_whitespace().collect();
        let ["cargo", "test" | "check" | "tree" | "pkgid", ..] = words[..] else {
            return Err(ToolError::visible("only cargo test, check, tree and pkgid can run here"));
        };
        let output = Command::new(env!("CARGO"))
            .args(&words[1..])
            .current_dir(&self.0)
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .output()
            .map_err(ToolError::internal)?;
        let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        if output.status.success() { Ok(text) } else { Err(ToolError::visible(text)) }
    }
}
