//! Runs other people's code so that neither a panic nor a hang gets past it.

mod span;

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

pub(crate) use self::span::CallSpan;
use crate::sys::{Timer, clock, lock};

thread_local! {
    static IS_IN_TOOL: Cell<bool> = const { Cell::new(false) };
}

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

/// Whether this thread is running a tool's body or one of its hooks.
///
/// A capability can use it to keep tools from a method that is meant for the host, such as one that
/// makes a wider handle. It catches a mistake, but not a tool that starts a thread of its own.
pub fn is_in_tool() -> bool {
    IS_IN_TOOL.get()
}

/// Catches the panics of `work`, and gives it a time limit. It is for an approver or a store.
pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = T> + Send,
) -> Result<T, Fault> {
    Deadline::new(limit, None).limit(Contained::new(None, Box::pin(work))).await
}

/// Runs a piece of a tool's code within its call's span, and catches its panics.
#[inline]
pub(crate) fn in_tool<T>(span: &CallSpan, work: impl FnOnce() -> T) -> Result<T, Fault> {
    let outer = IS_IN_TOOL.replace(true);
    let result = catch(|| span.in_scope(work));
    IS_IN_TOOL.replace(outer);
    result
}

/// A future whose panics are caught, also those of its drop.
pub(crate) struct Contained<'a, T> {
    /// The call's span, if it is a tool's code.
    span: Option<CallSpan>,
    future: Option<Pin<Box<dyn Future<Output = T> + Send + 'a>>>,
}

impl<'a, T> Contained<'a, T> {
    pub fn new(
        span: Option<&CallSpan>,
        future: Pin<Box<dyn Future<Output = T> + Send + 'a>>,
    ) -> Self {
        Self { span: span.cloned(), future: Some(future) }
    }
}

impl<T> Future for Contained<'_, T> {
    type Output = Result<T, Fault>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { span, future } = self.get_mut();
        let future = future.as_mut().expect("only its drop takes the future");
        let poll = || future.as_mut().poll(cx);
        match span {
            Some(span) => in_tool(span, poll)?.map(Ok),
            None => catch(poll)?.map(Ok),
        }
    }
}

impl<T> Drop for Contained<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        let _ = catch(|| drop(self.future.take()));
    }
}

/// A time limit over one or more pieces of work. It starts when one of them first has to wait, so
/// work that never waits reads no clock.
pub(crate) struct Deadline {
    limit: Duration,
    timer: Option<Box<Timer>>,
    pauses: Option<Arc<Pauses>>,
}

impl Deadline {
    #[inline]
    pub fn new(limit: Duration, pauses: Option<Arc<Pauses>>) -> Self {
        Self { limit, timer: None, pauses }
    }

    pub async fn limit<T>(
        &mut self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let mut work = pin!(work);
        poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Pending => self.poll(cx).map(Err),
            done => done,
        })
        .await
    }

    /// Fails if the time is up already.
    #[inline]
    pub fn check(&mut self) -> Result<(), Fault> {
        if self.timer.is_some()
            && let Poll::Ready(fault) = self.poll(&mut Context::from_waker(Waker::noop()))
        {
            return Err(fault);
        }
        Ok(())
    }

    /// Ready once the time is up.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Fault> {
        loop {
            let timer = self.timer.get_or_insert_with(|| Box::new(Timer::new(self.limit)));
            ready!(Pin::new(&mut **timer).poll(cx));
            match self.pauses.as_ref().and_then(|pauses| pauses.take()) {
                Some(paused) => **timer = Timer::new(paused),
                None => return Poll::Ready(Fault::TimedOut(self.limit)),
            }
        }
    }
}

/// The time that a [`Deadline`] does not count.
#[derive(Default)]
pub(crate) struct Pauses(Mutex<PauseLog>);

#[derive(Default)]
struct PauseLog {
    open: usize,
    counted_until_ms: u64,
    millis: u64,
}

/// The clock stands still until this is dropped.
pub(crate) struct Pause<'a>(&'a Pauses);

impl Pauses {
    pub fn begin(&self) -> Pause<'_> {
        lock(&self.0).counted().open += 1;
        Pause(self)
    }

    /// The time that was paused since this was last called.
    fn take(&self) -> Option<Duration> {
        // Without this floor, a long pause could be waited out in steps of a millisecond.
        const LEAST_DURING_A_PAUSE: u64 = 100;
        let mut log = lock(&self.0);
        let least = if log.open > 0 { LEAST_DURING_A_PAUSE } else { 0 };
        let millis = std::mem::take(&mut log.counted().millis).max(least);
        (millis > 0).then(|| Duration::from_millis(millis))
    }
}

impl PauseLog {
    fn counted(&mut self) -> &mut Self {
        let now = clock::now();
        if self.open > 0 {
            self.millis += now.saturating_sub(self.counted_until_ms);
        }
        self.counted_until_ms = now;
        self
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).counted().open -= 1;
    }
}
