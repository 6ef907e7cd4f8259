//! Read-only SQL, enforced by the database itself.
//!
//! ```no_run
//! use guarded_tools::agent;
//! use guarded_tools_kit::sql::{self, Reader};
//!
//! #[agent(permissions = "read:sql", external_data = true, tools(sql::list_tables, sql::query))]
//! struct Analyst(Reader);
//!
//! # #[cfg(feature = "sqlite")]
//! # async fn open() -> std::io::Result<()> {
//! let analyst = Analyst(Reader::sqlite("shop.db").await?);
//! # Ok(()) }
//! ```
//!
//! [`Options`] narrows a reader to tables and columns, and sets its limits.

mod handle;
mod job;
mod options;
#[cfg(feature = "postgres")]
mod postgres;
mod rows;
mod schema;
#[cfg(feature = "sqlite")]
mod sqlite;
mod tools;

pub use handle::Reader;
pub use options::Options;
pub use tools::*;
