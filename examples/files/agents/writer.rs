//! The capabilities to change the folder.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use cap_tempfile::TempFile;
use guarded_tools::{ToolError, capability};

use super::path::{Inside, explain};

/// Creates and replaces files in one folder. It cannot read their content.
#[capability(
    permissions = "write:files",
    irreversible = true,
    external_data = false,
    data_scope = "session"
)]
#[derive(Clone)]
pub struct FolderWriter(Arc<Dir>);

/// Deletes in one folder, one entry at a time.
#[capability(
    permissions = "delete:files",
    irreversible = true,
    external_data = false,
    data_scope = "session"
)]
#[derive(Clone)]
pub struct FolderDeleter(Arc<Dir>);

impl FolderWriter {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self(Arc::new(Dir::open_ambient_dir(folder, ambient_authority())?)))
    }

    /// The file that a write would replace, or why there can be no write.
    pub(super) fn would_replace(&self, path: &Inside) -> Result<Option<Metadata>, ToolError> {
        let why_not = match self.0.symlink_metadata(path.to_path()) {
            _ if path.ends_in_slash() => "the path ends in a slash; name a file",
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(explain(error)),
            Ok(old) if old.is_dir() => "this is a directory; name a file",
            Ok(old) if old.is_symlink() => "this is a link; write to the file that it points to",
            Ok(old) if !old.is_file() => "this is a FIFO, a socket or a device, not a regular file",
            Ok(old) if old.permissions().readonly() => "the file is read-only",
            Ok(old) => return Ok(Some(old)),
        };
        Err(ToolError::visible(why_not))
    }

    pub(super) fn write(&self, path: &Inside, content: &str) -> Result<(), ToolError> {
        let old = self.would_replace(path)?;
        self.replace(&path.to_path(), content, old).map_err(|error| {
            ToolError::visible(format!("the file is unchanged: {}", explain(error)))
        })
    }

    /// The new content is whole and on disk before it takes the old one's name.
    fn replace(&self, path: &Path, content: &str, old: Option<Metadata>) -> io::Result<()> {
        let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        let parent = Path::new(".").join(path.parent().unwrap_or(path));
        self.0.create_dir_all(&parent)?;
        let dir = self.0.open_dir(&parent)?;
        let mut new = TempFile::new(&dir)?;
        if let Some(old) = old {
            keep_access(new.as_file(), &old)?;
        }
        new.write_all(content.as_bytes())?;
        new.as_file().sync_all()?;
        new.replace(name)
    }
}

fn keep_access(new: &cap_std::fs::File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use cap_std::fs::MetadataExt;
        std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()))?;
    }
    new.set_permissions(old.permissions())
}

impl FolderDeleter {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self(Arc::new(Dir::open_ambient_dir(folder, ambient_authority())?)))
    }

    /// What a delete would remove, or why there can be none.
    pub(super) fn would_delete(&self, path: &Inside) -> Result<Metadata, ToolError> {
        let path = path.to_path();
        if path.file_name().is_none() {
            return Err(ToolError::visible("the folder itself cannot be deleted"));
        }
        let found = self.0.symlink_metadata(&path).map_err(explain)?;
        if found.is_dir() && self.0.read_dir(&path).map_err(explain)?.next().is_some() {
            return Err(ToolError::visible("the directory is not empty"));
        }
        Ok(found)
    }

    pub(super) fn delete(&self, path: &Inside) -> Result<(), ToolError> {
        if self.would_delete(path)?.is_dir() {
            self.0.remove_dir(path.to_path()).map_err(explain)
        } else {
            self.0.remove_file(path.to_path()).map_err(explain)
        }
    }
}
