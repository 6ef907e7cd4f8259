//! What the proofs need of a database.

use std::time::Duration;

use guarded_tools::SessionRecord;

pub trait Database: Sync {
    /// How long a replica waits for the database in a proof that has outages.
    const PATIENCE: Duration;

    fn url(&self) -> &str;

    /// The session's record, read past the replicas.
    fn record(&self, session: &str) -> SessionRecord;

    /// Runs `during` while the database takes no writes.
    fn outage<T>(&self, during: impl FnOnce() -> T) -> T;
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}
