use guarded_tools::{CallInfo, tool};

use super::draft::{Draft, Original};
use super::error::{Result, refuse};
use super::folder::Folder;

/// Read a text file, with numbered lines: up to 2,000 lines or 100 KB at a time. A last line in
/// brackets says how to get more.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
pub fn read_file(
    #[context] folder: &Folder,
    /// Relative to the folder, such as src/main.rs.
    #[arg(max_len = 4096)]
    path: &str,
    /// The number of the first line to read. The default is 1.
    offset: Option<u32>,
    /// How many lines to read.
    #[arg(min = 1)]
    limit: Option<u32>,
) -> Result<String> {
    folder.read_lines(path, offset.unwrap_or(1) as usize, limit.unwrap_or(u32::MAX) as usize)
}

/// List files and folders at every depth: up to 500, those nearest the top first. Ignored files,
/// secrets and .git are left out.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
pub fn list_files(
    #[context] folder: &Folder,
    /// The folder to list. The default is the top one.
    #[arg(max_len = 4096)]
    path: Option<&str>,
    /// Only what matches, such as *.rs or src/**/*.{ts,tsx}.
    #[arg(max_len = 500)]
    glob: Option<&str>,
) -> Result<String> {
    folder.list(path.unwrap_or_default(), glob)
}

/// Search text files for a regular expression. Gives up to 200 lines, as path:number:text. Ignored
/// files, secrets and .git are left out.
#[tool(permissions = "read:files", irreversible = false, external_data = true)]
pub fn search_files(
    #[context] folder: &Folder,
    /// A regular expression within one line, as for ripgrep. Start it with (?i) to ignore case.
    #[arg(min_len = 1, max_len = 1000)]
    pattern: &str,
    /// The folder or file to search. The default is the top folder.
    #[arg(max_len = 4096)]
    path: Option<&str>,
    /// Only files that match, such as *.rs or src/**/*.{ts,tsx}.
    #[arg(max_len = 500)]
    glob: Option<&str>,
) -> Result<String> {
    folder.search(pattern, path.unwrap_or_default(), glob)
}

/// Create a text file in the draft, with any missing folders, or replace all of its text. The
/// user's files change only with apply_changes.
#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
pub fn write_file(
    #[context] draft: &Draft,
    /// Relative to the folder, such as src/main.rs.
    #[arg(max_len = 4096)]
    path: &str,
    /// The whole new text.
    #[arg(max_len = 1_000_000)]
    content: &str,
) -> Result<&'static str> {
    draft.write_text(path, content).map(|()| "Written to the draft.")
}

/// Replace one piece of a text file in the draft. The user's files change only with apply_changes.
#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
pub fn edit_file(
    #[context] draft: &Draft,
    /// Relative to the folder, such as src/main.rs.
    #[arg(max_len = 4096)]
    path: &str,
    /// The exact text to replace, without line numbers. It must occur once.
    #[arg(min_len = 1, max_len = 1_000_000)]
    old: &str,
    /// The text to put in its place.
    #[arg(max_len = 1_000_000)]
    new: &str,
) -> Result<&'static str> {
    draft.edit(path, old, new).map(|()| "Edited in the draft.")
}

/// Remove a file, a link or an empty folder from the draft. The user's files change only with
/// apply_changes.
#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
pub fn remove_file(
    #[context] draft: &Draft,
    /// Relative to the folder, such as src/old.rs.
    #[arg(max_len = 4096)]
    path: &str,
) -> Result<&'static str> {
    draft.remove(path).map(|()| "Removed from the draft.")
}

/// Throw away the draft's changes, and take the user's current version.
#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
pub fn discard_changes(
    #[context] draft: &Draft,
    /// One file or folder. The default is everything, build output included.
    #[arg(max_len = 4096)]
    path: Option<&str>,
) -> Result<&'static str> {
    draft.discard(path.unwrap_or_default()).map(|()| "The draft has the user's version again.")
}

/// Show how the draft differs from the user's files, as a diff.
#[tool(permissions = "read:files, write:draft", irreversible = false, external_data = true)]
pub fn show_changes(#[context] draft: &Draft) -> Result<String> {
    draft.diff()
}

/// Apply all of the draft's changes to the user's files. The user is shown the diff and asked, so
/// call this once, when the work is done. Empty folders are not applied, nor is any change of mode
/// but the executable bit.
#[tool(
    permissions = "write:files, delete:files",
    irreversible = true,
    external_data = true,
    preview = whole_diff
)]
pub fn apply_changes(#[context] original: &Original, #[context] call: &CallInfo) -> Result<String> {
    match call.approved_preview() {
        Some(preview) => original.apply(preview),
        None => refuse("nothing was applied, since nobody approved this diff; call this again"),
    }
}

fn whole_diff(original: &Original, _: &CallInfo, _: &ApplyChangesInput) -> Result<String> {
    original.preview()
}
