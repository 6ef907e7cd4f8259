//! A timer that needs no async runtime.

use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::thread;
use std::time::Duration;

use futures_timer::Delay;

use super::clock;

/// JavaScript's `setTimeout` fires at once when it is given more than 2^31 ms.
const LONGEST_DELAY: Duration = Duration::from_secs(24 * 24 * 60 * 60);

/// A future that is ready after a duration.
pub(crate) enum Timer {
    /// Waits for `delay`, and then for `rest`.
    Sleeping { delay: Delay, rest: Duration },
    /// futures-timer panics if it cannot start its thread. Polling the clock costs a core while a
    /// call waits, but every time limit still holds.
    Polling { until_ms: u64 },
}

impl Timer {
    pub fn new(duration: Duration) -> Self {
        if !can_sleep() {
            return Self::Polling { until_ms: clock::after(duration) };
        }
        let first = duration.min(LONGEST_DELAY);
        Self::Sleeping { delay: Delay::new(first), rest: duration - first }
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        match &mut *self {
            Self::Sleeping { delay, rest } => {
                ready!(Pin::new(delay).poll(cx));
                if rest.is_zero() {
                    return Poll::Ready(());
                }
                *self = Self::new(*rest);
            }
            Self::Polling { until_ms } if clock::now() >= *until_ms => return Poll::Ready(()),
            Self::Polling { .. } => {}
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

/// Whether futures-timer has its thread or can start it. In a JavaScript host it needs none.
fn can_sleep() -> bool {
    static HAS_THREAD: AtomicBool =
        AtomicBool::new(cfg!(all(target_family = "wasm", target_os = "unknown")));
    if !HAS_THREAD.load(Relaxed) {
        // futures-timer does not say whether its thread has started, so a trial thread stands in.
        let trial = thread::Builder::new().spawn(|| ());
        HAS_THREAD.fetch_or(trial.is_ok_and(|trial| trial.join().is_ok()), Relaxed);
    }
    HAS_THREAD.load(Relaxed)
}
