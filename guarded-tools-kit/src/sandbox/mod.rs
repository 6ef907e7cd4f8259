//! Commands that see a [`Draft`](crate::files::Draft), and nothing else of the host's.
//!
//! ```no_run
//! use guarded_tools_kit::{files::Draft, sandbox::Sandbox};
//!
//! let draft = Draft::open("my-project", "state/draft-7")?;
//! let sandbox = Sandbox::builder(&draft).rust_toolchain().read_only(".git").build()?;
//! # std::io::Result::Ok(())
//! ```

mod builder;
mod git;
mod handle;
mod limits;
mod listed;
mod output;
mod recipe;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod run;
#[cfg(target_os = "linux")]
mod seccomp;
mod tools;

pub use builder::SandboxBuilder;
pub use handle::Sandbox;
pub use output::{Exit, Output};
pub use tools::*;
