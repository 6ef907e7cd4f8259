//! Work that is often done without waiting.

use std::pin::Pin;
use std::task::{Context, Poll};

/// Work that is done already, or a future. Sync functions pay for no allocation.
pub enum Run<'a, T> {
    Now(T),
    Later(Pin<Box<dyn Future<Output = T> + Send + 'a>>),
}

impl<'a, T> Run<'a, T> {
    pub fn later(future: impl Future<Output = T> + Send + 'a) -> Self {
        Self::Later(Box::pin(future))
    }
}

impl<'a, T> IntoFuture for Run<'a, T> {
    type Output = T;
    type IntoFuture = Running<'a, T>;

    fn into_future(self) -> Running<'a, T> {
        Running(Some(self))
    }
}

/// A [`Run`] that is awaited.
pub struct Running<'a, T>(Option<Run<'a, T>>);

impl<T> Unpin for Running<'_, T> {}

impl<T> Future for Running<'_, T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        if let Some(Run::Later(future)) = &mut self.0 {
            return future.as_mut().poll(cx);
        }
        let Some(Run::Now(value)) = self.0.take() else { unreachable!("polled after its end") };
        Poll::Ready(value)
    }
}

/// Puts the error for a body that is not `Send` on the tool's name, and not on its attribute.
#[inline(always)]
pub fn sendable<T>(body: impl Future<Output = T> + Send) -> impl Future<Output = T> + Send {
    body
}
