//! The capability to read in the folder.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, FileType, Metadata, OpenOptions};
use guarded_tools::{Media, ToolError, capability};
use serde::Serialize;

use super::path::{Inside, explain};
use super::scan::{self, Found};

const PAGE_ENTRIES: usize = 500;
const PAGE_BYTES: u64 = 64 << 10;
/// This is also a session's default for `max_media_bytes`.
const MAX_IMAGE_BYTES: u64 = 8 << 20;

/// Lists, reads and searches one folder. The handle is private, and no method changes anything.
#[capability(permissions = "read:files", external_data = true, data_scope = "session")]
#[derive(Clone)]
pub struct FolderReader(Arc<Dir>);

#[derive(Serialize)]
pub struct Listing {
    entries: Vec<Entry>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

impl FolderReader {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self(Arc::new(Dir::open_ambient_dir(folder, ambient_authority())?)))
    }

    pub(super) fn list(&self, path: &Inside, offset: usize) -> Result<Listing, ToolError> {
        let dir = self.0.open_dir(path.to_path()).map_err(explain)?;
        let names = dir.entries().map_err(explain)?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>().map_err(explain)?;
        names.sort_unstable();

        let page = names.iter().skip(offset).take(PAGE_ENTRIES).map(|name| {
            let found = dir.symlink_metadata(name).ok();
            Entry {
                name: name.to_string_lossy().into_owned(),
                kind: found.as_ref().map_or("unknown", |found| kind(found.file_type())),
                bytes: found.filter(Metadata::is_file).map(|found| found.len()),
                note: name
                    .to_str()
                    .is_none()
                    .then_some("no tool can open it: its name is not UTF-8"),
            }
        });
        let next_offset = Some(offset.saturating_add(PAGE_ENTRIES)).filter(|at| *at < names.len());
        Ok(Listing { entries: page.collect(), total: names.len(), next_offset })
    }

    pub(super) fn read(&self, path: &Inside, offset: u64) -> Result<String, ToolError> {
        let (mut file, size) = open_file(&self.0, &path.to_path())?;
        if offset > size {
            return Err(ToolError::visible(format!("the offset is past the file's {size} bytes")));
        }
        let mut page = Vec::new();
        file.seek(SeekFrom::Start(offset)).map_err(explain)?;
        file.take(PAGE_BYTES).read_to_end(&mut page).map_err(explain)?;

        // Either end of a page can fall inside a character.
        let is_tail = |byte: &&u8| offset > 0 && **byte & 0xC0 == 0x80;
        let start = page.iter().take(3).take_while(is_tail).count();
        let is_last = offset + page.len() as u64 >= size;
        let end = match str::from_utf8(&page[start..]) {
            Err(error) if error.error_len().is_none() && !is_last => start + error.valid_up_to(),
            _ => page.len(),
        };
        let Some(text) = as_text(&page[start..end]) else {
            let message = match image_type(&page) {
                Some(_) => "the file is an image; use read_image".to_owned(),
                None => format!("the file ({size} bytes) is binary, or text that is not UTF-8"),
            };
            return Err(ToolError::visible(message));
        };
        if is_last {
            return Ok(text.to_owned());
        }
        let next = offset + end as u64;
        Ok(format!("{text}\n[The file has {size} bytes. Read on with offset {next}.]"))
    }

    pub(super) fn image(&self, path: &Inside) -> Result<Media, ToolError> {
        let path = path.to_path();
        let (file, size) = open_file(&self.0, &path)?;
        if size > MAX_IMAGE_BYTES {
            let message = format!("the file has {size} bytes, and the most is {MAX_IMAGE_BYTES}");
            return Err(ToolError::visible(message));
        }
        let mut bytes = Vec::new();
        file.take(size).read_to_end(&mut bytes).map_err(explain)?;
        let Some(mime_type) = image_type(&bytes) else {
            return Err(ToolError::visible("the file is not a PNG, JPEG, GIF or WebP image"));
        };
        Ok(Media::new(mime_type, bytes).name(path.to_string_lossy()))
    }

    pub(super) fn search(&self, path: &Inside, query: &str) -> Result<Found, ToolError> {
        scan::run(&self.0, path.to_path(), query)
    }
}

/// Opens a regular file, and gives its size. Reading a FIFO or a device might never end.
pub(super) fn open_file(dir: &Dir, path: &Path) -> Result<(File, u64), ToolError> {
    let size = |found: io::Result<Metadata>| match found.map_err(explain)? {
        found if found.is_file() => Ok(found.len()),
        found if found.is_dir() => Err(ToolError::visible("this is a directory; list it instead")),
        _ => Err(ToolError::visible("this is a FIFO, a socket or a device, not a regular file")),
    };
    size(dir.metadata(path))?;
    // The path may have become a FIFO since, so the open must not wait, and is checked again.
    let file =
        dir.open_with(path, OpenOptions::new().read(true).nonblock(true)).map_err(explain)?;
    let size = size(file.metadata())?;
    Ok((file, size))
}

pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// The content decides and not the name, since providers refuse an image whose stated type is wrong.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let found = infer::get(bytes)?.mime_type();
    ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&found).then_some(found)
}

fn kind(found: FileType) -> &'static str {
    match found {
        _ if found.is_file() => "file",
        _ if found.is_dir() => "directory",
        _ if found.is_symlink() => "link",
        _ => "special",
    }
}
