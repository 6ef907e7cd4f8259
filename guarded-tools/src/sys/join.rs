//! Concurrency without a runtime.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

/// Runs the futures concurrently. Their results are appended to `results` in order, each as soon as
/// it comes, so that none is lost if this is dropped.
pub(crate) async fn join_into<F: Future>(futures: Vec<F>, results: &mut Vec<Option<F::Output>>) {
    let mut futures: Vec<_> = futures.into_iter().map(Box::pin).collect();
    let first = results.len();
    results.resize_with(first + futures.len(), || None);
    let results = &mut results[first..];
    poll_fn(|cx| {
        for (future, result) in futures.iter_mut().zip(&mut *results) {
            if result.is_none()
                && let Poll::Ready(value) = future.as_mut().poll(cx)
            {
                *result = Some(value);
            }
        }
        if results.iter().all(Option::is_some) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await
}

/// The result of whichever future ends first. If both are ready, that is `first`.
pub(crate) async fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    let (mut first, mut second) = (pin!(first), pin!(second));
    poll_fn(|cx| match first.as_mut().poll(cx) {
        Poll::Pending => second.as_mut().poll(cx),
        ready => ready,
    })
    .await
}
