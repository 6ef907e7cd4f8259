//! Where sessions are kept between requests.

mod contract;
mod memory;
mod message_suite;
mod messages;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;
mod suite;

pub(crate) use contract::{DynStore, MAX_ID_BYTES};
pub use contract::{SessionRecord, Store, StoreError};
pub use memory::MemoryStore;
pub use message_suite::test_message_store;
pub(crate) use messages::DynLog;
pub use messages::MessageStore;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use suite::{test_store, wipe_and_test_purge};
