//! Ready-made tools for `guarded-tools`, whose capabilities enforce their permissions at run time.
//!
//! An agent edits a copy of a folder and runs commands on it without approval, and a human then
//! approves one diff. It can also fetch web pages and run read-only SQL. Each module has a feature,
//! and none is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | `files::Folder` to read, `files::Draft` to change a copy, `files::Original` to apply it |
//! | `sandbox` | `sandbox::Sandbox`, which runs commands on the copy, under bubblewrap |
//! | `web` | `web::Client`, which fetches pages from the hosts that it is given |
//! | `sqlite`, `postgres` | `sql::Reader`, which runs queries that the database keeps read-only |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(all(doctest, feature = "sandbox", feature = "postgres"))]
#[doc = include_str!("../../docs/kit.md")]
struct Manual;

#[cfg(any(feature = "web", feature = "sqlite", feature = "postgres"))]
mod background;
#[cfg(any(feature = "files", feature = "web", feature = "sqlite", feature = "postgres"))]
mod error;

#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "sandbox")]
pub mod sandbox;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub mod sql;
#[cfg(feature = "web")]
pub mod web;
