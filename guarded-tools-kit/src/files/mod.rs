//! Reading a folder, changing a copy of it, and applying the copy's changes.
//!
//! ```no_run
//! use guarded_tools::agent;
//! use guarded_tools_kit::files::{self, Draft, Folder, Original};
//!
//! #[agent(
//!     permissions = "read:files, write:draft, write:files, delete:files",
//!     irreversible = true,
//!     external_data = true,
//!     tools(files::read_file, files::edit_file, files::apply_changes)
//! )]
//! struct Editor(Folder, Original, Draft);
//!
//! let draft = Draft::open("my-project", "state/draft-7")?;
//! let editor = Editor(draft.folder(), draft.original(), draft);
//! # std::io::Result::Ok(())
//! ```
//!
//! The capabilities' methods take paths as a model writes them. Each part of a path is opened
//! through a cap-std handle, and a link is followed only to a file that the model could name
//! itself. Errors are written for the model, and contain no path of the host.
//!
//! | Tool | Returns at most | To see more |
//! |---|---|---|
//! | `read_file` | 2,000 lines of 2,000 characters, and 100 KB | Use `offset` |
//! | `list_files` | 500 entries, those nearest the top | Narrow `path` or `glob` |
//! | `search_files` | 200 lines, with 400 bytes around each match | Narrow `pattern`, `path` or `glob` |

pub(crate) mod draft;
pub(crate) mod error;
mod folder;
mod options;
mod tools;
pub(crate) mod tree;

pub use draft::{Draft, Original};
pub use folder::Folder;
pub use options::Options;
pub use tools::*;
