//! What a tool's function gives before it is awaited.

use std::pin::Pin;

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
