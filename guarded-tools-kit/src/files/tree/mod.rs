//! A folder behind a handle, and the part of it that a model may see.

pub(crate) mod beneath;
mod hidden;
mod locate;
pub(crate) mod platform;
mod walk;

#[cfg(feature = "sandbox")]
pub(crate) use hidden::git_dirs;
pub(crate) use hidden::{STAGING, is_in_git};
pub(crate) use locate::{Links, Place, Refusal, Tree};
pub(crate) use walk::{Entry, Seen, Unreadable, threads};
