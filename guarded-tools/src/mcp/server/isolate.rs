//! Keeps a tool that blocks from holding up the server.

use std::panic;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

/// Polls `work` on tokio's blocking threads, and gives up if one poll takes longer than `limit`.
///
/// A session's own timer cannot fire while a sync tool holds the thread. Polling one step at a time
/// holds no thread while the work waits, so a wait for a human neither counts nor fills the pool.
pub(super) async fn isolated<T: Send + 'static>(
    limit: Duration,
    work: impl Future<Output = T> + Send + 'static,
) -> Option<T> {
    let signal = Arc::new(Signal(Notify::new()));
    let mut work = Box::pin(work);
    loop {
        let waker = Waker::from(Arc::clone(&signal));
        let mut step =
            spawn_blocking(move || (work.as_mut().poll(&mut Context::from_waker(&waker)), work));
        match timeout(limit.max(LEAST), &mut step).await {
            Ok(Ok((Poll::Ready(value), _))) => return Some(value),
            Ok(Ok((Poll::Pending, unfinished))) => work = unfinished,
            Ok(Err(error)) if error.is_panic() => panic::resume_unwind(error.into_panic()),
            Ok(Err(_)) | Err(_) => {
                // If the step still waits for a thread, it never starts.
                step.abort();
                return None;
            }
        }
        signal.0.notified().await;
    }
}

/// Below this, a busy machine would look like a tool that blocks.
const LEAST: Duration = Duration::from_secs(1);

struct Signal(Notify);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}
