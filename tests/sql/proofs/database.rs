//! What the proofs need of a database.

use std::time::Duration;

pub trait Database: Sync {
    /// How long a replica waits for the database in a proof that has outages.
    const PATIENCE: Duration;

    fn url(&self) -> &str;

    /// Runs `during` while the database takes no writes.
    fn outage<T>(&self, during: impl FnOnce() -> T) -> T;
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}
