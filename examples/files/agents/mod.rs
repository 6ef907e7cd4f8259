//! Two agents over one folder. The [`Viewer`] holds no handle that can write.

mod path;
mod reader;
mod scan;
mod writer;

use guarded_tools::{Media, ToolError, agent, tool};

use self::path::Inside;
pub use self::reader::FolderReader;
use self::reader::Listing;
use self::scan::Found;
pub use self::writer::{FolderDeleter, FolderWriter};

#[agent(
    permissions = "read:files",
    external_data = true,
    tools(list_directory, read_file, read_image, search)
)]
#[derive(Clone)]
pub struct Viewer {
    pub reader: FolderReader,
}

#[agent(
    permissions = "read:files, write:files, delete:files",
    irreversible = true,
    external_data = true,
    tools(list_directory, read_file, read_image, search, write_file, delete_file)
)]
#[derive(Clone)]
pub struct Editor {
    pub reader: FolderReader,
    pub writer: FolderWriter,
    pub deleter: FolderDeleter,
}

/// List a directory, sorted by name, 500 entries at a time.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn list_directory(
    #[context] folder: &FolderReader,
    /// The directory, relative to the folder. The default is the folder itself.
    path: Option<Inside>,
    /// How many entries to skip: the `next_offset` of the previous page.
    #[arg(default = 0)]
    offset: u32,
) -> Result<Listing, ToolError> {
    folder.list(&path.unwrap_or_default(), offset as usize)
}

/// Read a UTF-8 text file, 64 KiB at a time. If there is more, a last line in brackets says so.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn read_file(
    #[context] folder: &FolderReader,
    /// The file, relative to the folder, such as notes/todo.md.
    path: Inside,
    /// The byte to start at.
    #[arg(default = 0)]
    offset: u64,
) -> Result<String, ToolError> {
    folder.read(&path, offset)
}

/// Look at a PNG, JPEG, GIF or WebP image of up to 8 MiB.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn read_image(
    #[context] folder: &FolderReader,
    /// The image, relative to the folder, such as photos/cat.png.
    path: Inside,
) -> Result<Media, ToolError> {
    folder.image(&path)
}

/// Find text in file names and UTF-8 files, ignoring case. Gives up to 100 matches, each line with
/// its offset for read_file. Does not follow links or enter .git.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn search(
    #[context] folder: &FolderReader,
    /// Plain text within one line, not a pattern.
    #[arg(min_len = 1, max_len = 200)]
    query: String,
    /// The directory or file to search. The default is the whole folder.
    path: Option<Inside>,
) -> Result<Found, ToolError> {
    folder.search(&path.unwrap_or_default(), &query)
}

/// Create a text file, with any missing directories, or replace all of its content.
#[tool(
    permissions = "write:files",
    irreversible = true,
    external_data = false,
    authorize = may_write,
    preview = describe_write,
    notes = "Irreversible, because the old content is gone."
)]
fn write_file(
    #[context] folder: &FolderWriter,
    /// The file, relative to the folder, such as notes/todo.md.
    path: Inside,
    /// The whole new content.
    #[arg(max_len = 1_000_000)]
    content: String,
) -> Result<String, ToolError> {
    folder.write(&path, &content)?;
    Ok(format!("wrote {} bytes", content.len()))
}

/// Spares the user a question about a call that cannot work.
fn may_write(folder: &FolderWriter, input: &WriteFileInput) -> Result<bool, ToolError> {
    folder.would_replace(&input.path).map(|_| true)
}

/// A file can appear while the request waits, so the sentence must hold either way.
fn describe_write(folder: &FolderWriter, input: &WriteFileInput) -> Result<String, ToolError> {
    let (path, new) = (&input.path, input.content.len());
    Ok(match folder.would_replace(path)? {
        Some(old) => format!("Replace the {} bytes of {path} with {new} bytes", old.len()),
        None => format!("Create {path} with {new} bytes, replacing any file made there meanwhile"),
    })
}

/// Delete a file, a link or an empty directory, for good.
#[tool(
    permissions = "delete:files",
    irreversible = true,
    external_data = false,
    authorize = may_delete,
    preview = describe_delete
)]
fn delete_file(
    #[context] folder: &FolderDeleter,
    /// What to delete, relative to the folder.
    path: Inside,
) -> Result<&'static str, ToolError> {
    folder.delete(&path).map(|()| "deleted")
}

fn may_delete(folder: &FolderDeleter, input: &DeleteFileInput) -> Result<bool, ToolError> {
    folder.would_delete(&input.path).map(|_| true)
}

fn describe_delete(folder: &FolderDeleter, input: &DeleteFileInput) -> Result<String, ToolError> {
    let (path, found) = (&input.path, folder.would_delete(&input.path)?);
    Ok(if found.is_dir() {
        format!("Delete the empty directory {path}")
    } else if found.is_symlink() {
        format!("Delete the link {path}, and not what it points to")
    } else {
        format!("Delete {path} ({} bytes)", found.len())
    })
}
