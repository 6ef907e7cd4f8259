//! Wall-clock time, in milliseconds since the Unix epoch, which replicas can share.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Stands in for longer durations, which would overflow a clock.
pub(super) const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub(super) fn after(duration: Duration) -> u64 {
    now() + duration.min(FOREVER).as_millis() as u64
}

pub(super) fn time(millis: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(millis)
}
