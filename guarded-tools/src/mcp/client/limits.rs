//! How much a server may send, and how long it may take.

use std::time::Duration;

/// The largest message that is read from a server.
pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// A value that is written in two bytes takes 72 as a `Value`, so bytes alone bound too little.
pub(super) const MAX_VALUES: usize = 500_000;
/// How long a server has for its handshake, and for its whole listing.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// How long a server has for each step of closing.
pub(super) const GRACE: Duration = Duration::from_secs(2);
