//! Wall-clock time, in milliseconds since the Unix epoch, which replicas can share.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Stands in for longer durations, which would overflow a clock.
const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// `SystemTime::now` panics on this target.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) fn now() -> u64 {
    js_sys::Date::now() as u64
}

pub(crate) fn after(duration: Duration) -> u64 {
    now() + duration.min(FOREVER).as_millis() as u64
}

pub(crate) fn time(millis: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(millis)
}
