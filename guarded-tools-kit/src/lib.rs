//! Tools for `guarded-tools` whose handles hold them to their permissions at run time.
//!
//! The agent works on a copy of a folder, where nothing needs a question, and a human approves one
//! diff.
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | `files::Folder` to read, `files::Draft` to change a copy, `files::Original` to apply it |
//! | `sandbox` | `sandbox::Sandbox`, which runs commands on the copy, under bubblewrap |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(all(doctest, feature = "sandbox"))]
#[doc = include_str!("../../docs/kit.md")]
struct Manual;

#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "sandbox")]
pub mod sandbox;
