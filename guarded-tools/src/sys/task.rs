//! Work that leaves the task that began it.

use std::pin::Pin;

pub(crate) type Task<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Runs `task` to its end: on the current tokio runtime, or else on a thread of its own. If neither
/// can take it, it is dropped.
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn spawn(task: Task<()>) {
    #[cfg(feature = "tokio")]
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        return drop(runtime.spawn(task));
    }
    let _ = std::thread::Builder::new().spawn(|| super::block_on(task));
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) fn spawn(task: Task<()>) {
    wasm_bindgen_futures::spawn_local(task);
}

/// Whether code that blocks this thread would hold up a runtime.
#[inline]
pub(crate) fn is_in_runtime() -> bool {
    #[cfg(feature = "tokio")]
    return tokio::runtime::Handle::try_current().is_ok();
    #[cfg(not(feature = "tokio"))]
    false
}

/// Moves the first poll of `task`, in which a sync function does all its work, to the runtime's
/// blocking threads. Gives `None` if the runtime shuts down first.
pub(crate) async fn unblock<T: Send + 'static>(task: Task<T>) -> Option<T> {
    #[cfg(feature = "tokio")]
    let task = {
        use std::task::{Context, Poll, Waker};
        let mut task = task;
        let poll = move || (task.as_mut().poll(&mut Context::from_waker(Waker::noop())), task);
        match tokio::task::spawn_blocking(poll).await.ok()? {
            (Poll::Ready(value), _) => return Some(value),
            (Poll::Pending, task) => task,
        }
    };
    Some(task.await)
}
