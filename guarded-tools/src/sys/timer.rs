//! A timer that needs no async runtime.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_timer::Delay;

/// JavaScript's `setTimeout` fires at once when it is given more than 2^31 ms.
const LONGEST_DELAY: Duration = Duration::from_secs(24 * 24 * 60 * 60);

/// A future that is ready after a duration.
pub(crate) struct Timer {
    delay: Delay,
    /// What is left to wait after `delay`.
    rest: Duration,
}

impl Timer {
    pub fn new(duration: Duration) -> Self {
        let first = duration.min(LONGEST_DELAY);
        Self { delay: Delay::new(first), rest: duration - first }
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        loop {
            ready!(Pin::new(&mut self.delay).poll(cx));
            if self.rest.is_zero() {
                return Poll::Ready(());
            }
            *self = Self::new(self.rest);
        }
    }
}
