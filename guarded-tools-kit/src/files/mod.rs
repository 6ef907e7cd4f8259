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
//! The handles' methods take paths as a model writes them. Their errors are for the model, and hold
//! no path of the host.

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
