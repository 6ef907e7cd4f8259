//! Two agents over one folder. The [`Viewer`] holds no handle that can write.

use std::io;
use std::path::Path;

use guarded_tools::{Event, EventKind, Media, ToolError, agent, tool};
use guarded_tools_kit::files::{self, Draft, Folder, Original};

#[agent(
    permissions = "read:files",
    external_data = true,
    tools(files::list_files, files::read_file, read_image, files::search_files)
)]
#[derive(Clone)]
pub struct Viewer(pub Folder);

#[agent(
    permissions = "read:files, write:draft, write:files, delete:files",
    irreversible = true,
    external_data = true,
    tools(
        files::list_files,
        files::read_file,
        read_image,
        files::search_files,
        files::write_file,
        files::edit_file,
        files::remove_file,
        files::show_changes,
        files::discard_changes,
        files::apply_changes
    )
)]
#[derive(Clone)]
pub struct Editor(Folder, Original, Draft);

impl Editor {
    pub fn open(folder: &Path, state: &Path) -> io::Result<Self> {
        let draft = Draft::open(folder, state)?;
        Ok(Self(draft.folder(), draft.original(), draft))
    }

    /// Before a tool reads, the draft takes the user's current version of each file that it has
    /// not changed. A server runs for long, while the user goes on working.
    pub fn catch_up(&self, event: &Event) {
        let reads = ["list_files", "read_file", "read_image", "search_files"];
        if event.kind() == EventKind::Started
            && reads.contains(&event.tool())
            && let Err(error) = self.2.refresh()
        {
            eprintln!("cannot refresh the draft: {error}");
        }
    }
}

/// Look at a PNG, JPEG, GIF or WebP image of up to 8 MiB.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
fn read_image(
    #[context] folder: &Folder,
    /// Relative to the folder, such as photos/cat.png.
    #[arg(max_len = 4096)]
    path: &str,
) -> Result<Media, ToolError> {
    const TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
    let bytes = folder.read(path, 8 << 20)?;
    match infer::get(&bytes).map(|kind| kind.mime_type()).filter(|kind| TYPES.contains(kind)) {
        Some(mime_type) => Ok(Media::new(mime_type, bytes)),
        None => Err(ToolError::visible("the file is not a PNG, JPEG, GIF or WebP image")),
    }
}
