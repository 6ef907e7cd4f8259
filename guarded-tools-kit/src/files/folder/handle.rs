use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use guarded_tools::capability;

use super::{lines, list, search};
use crate::files::error::{At, Result, refuse, shown};
use crate::files::tree::{Links, Pattern, Tree};

/// Reads one folder, and nothing outside it.
///
/// It hides the folders of version control, the usual secrets such as `.env`, and whatever git
/// ignores. For that it reads the `.gitignore` files in and above the folder, `.git/info/exclude`
/// and the user's global list. A link does not reveal a hidden file.
/// [`Options`](crate::files::Options) changes what is hidden.
#[capability(permissions = "read:files", external_data = true)]
#[derive(Clone, Debug)]
pub struct Folder {
    pub(in crate::files) tree: Arc<Tree>,
}

impl Folder {
    /// Opens the folder at `path`. The handle can reach only that folder.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::open_with(path.as_ref(), &[])
    }

    pub(in crate::files) fn open_with(path: &Path, patterns: &[Pattern]) -> io::Result<Self> {
        Ok(Self { tree: Arc::new(Tree::open(path, patterns)?) })
    }

    /// A file's bytes. A file of more than `max_bytes` is refused.
    pub fn read(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let (file, metadata) = self.tree.open_file(&self.tree.locate(path, Links::All)?)?;
        let mut bytes = Vec::new();
        if metadata.len() <= max_bytes {
            file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).at(path)?;
        }
        if metadata.len().max(bytes.len() as u64) > max_bytes {
            return refuse(format_args!("`{}` has more than {max_bytes} bytes", shown(path)));
        }
        Ok(bytes)
    }

    /// What [`read_file`](fn@crate::files::read_file) gives: numbered lines, from line `first`.
    pub fn read_lines(&self, path: &str, first: usize, limit: usize) -> Result<String> {
        let (file, _) = self.tree.open_file(&self.tree.locate(path, Links::All)?)?;
        lines::page(file, path, first.max(1), limit)
    }

    /// What [`list_files`](fn@crate::files::list_files) gives. The top folder's path is `""`.
    pub fn list(&self, path: &str, glob: Option<&str>) -> Result<String> {
        list::list(&self.tree, &self.tree.locate(path, Links::All)?, glob)
    }

    /// What [`search_files`](fn@crate::files::search_files) gives. The top folder's path is `""`.
    pub fn search(&self, pattern: &str, path: &str, glob: Option<&str>) -> Result<String> {
        search::search(&self.tree, pattern, &self.tree.locate(path, Links::All)?, glob)
    }
}
