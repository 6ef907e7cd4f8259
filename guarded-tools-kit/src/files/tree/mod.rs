//! A folder behind a handle, and the part of it that a model may see.

pub(crate) mod beneath;
mod git;
mod hidden;
mod locate;
mod patterns;
pub(crate) mod platform;
mod walk;

pub(crate) use git::is_in_git;
#[cfg(feature = "sandbox")]
pub(crate) use git::{git_dirs, git_top};
pub(crate) use hidden::{IGNORE_FILE, STAGING};
pub(crate) use locate::{Links, MAX_DEPTH, Place, Refusal, Tree};
pub(crate) use patterns::Pattern;
pub(crate) use walk::{Entry, Seen, Unreadable, threads};
