//! Runs other people's code so that neither a panic nor a hang gets past it.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::span::CallSpan;
use crate::declare::Run;
use crate::sys::Timer;

#[derive(Debug)]
pub(crate) enum Fault {
    Panicked(Box<str>),
    TimedOut(Duration),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(message) => write!(f, "panicked: {message}"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
        }
    }
}

#[inline]
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    // Our own state is never borrowed while such code runs, so a panic cannot leave it torn.
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| Fault::Panicked(message(payload)))
}

fn message(payload: Box<dyn Any + Send>) -> Box<str> {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("no message").into()
}

/// A time limit over one or more pieces of work. It starts when one of them first has to wait, so
/// work that never waits reads no clock.
pub(crate) struct Deadline {
    limit: Duration,
    timer: Option<Timer>,
}

impl Deadline {
    pub fn new(limit: Duration) -> Self {
        Self { limit, timer: None }
    }

    pub async fn run<'a, T>(
        &mut self,
        span: &CallSpan,
        start: impl FnOnce() -> Run<'a, T>,
    ) -> Result<T, Fault> {
        let mut future = match catch(|| span.in_scope(start))? {
            Run::Now(value) => return Ok(value),
            Run::Later(future) => future,
        };
        let result = poll_fn(|cx| match catch(|| span.in_scope(|| future.as_mut().poll(cx)))? {
            Poll::Ready(value) => Poll::Ready(Ok(value)),
            Poll::Pending => self.poll(cx).map(|()| Err(Fault::TimedOut(self.limit))),
        })
        .await;
        // Dropping a future runs its owner's code too.
        let _ = catch(|| drop(future));
        result
    }

    /// Fails if the time is up already.
    #[inline]
    pub fn check(&mut self) -> Result<(), Fault> {
        if self.timer.is_some() && self.poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            return Err(Fault::TimedOut(self.limit));
        }
        Ok(())
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        Pin::new(self.timer.get_or_insert_with(|| Timer::new(self.limit))).poll(cx)
    }
}
