//! Work on a thread of its own, so that it needs no particular runtime, holds none up, and can
//! clean up after a caller that has gone.

use std::{io, thread};

use tokio::runtime;
use tokio::sync::{oneshot, watch};

/// Parsers and converters recurse, and their depth limits assume a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

/// The future that waits for the work.
#[derive(Clone)]
pub(crate) struct Caller(watch::Sender<()>);

impl Caller {
    /// Ends when that future is dropped.
    pub async fn gone(&self) {
        self.0.closed().await;
    }
}

pub(crate) async fn run<T: Send + 'static>(
    name: &str,
    work: impl AsyncFnOnce(Caller) -> T + Send + 'static,
) -> io::Result<T> {
    let (caller, _present) = watch::channel(());
    let (sender, receiver) = oneshot::channel();
    let mut builder = runtime::Builder::new_current_thread();
    let main = move || match builder.enable_all().thread_stack_size(STACK_BYTES).build() {
        Ok(runtime) => {
            let _ = sender.send(Ok(runtime.block_on(work(Caller(caller)))));
            // A look-up of a name cannot be cancelled, and a plain drop would wait for it.
            runtime.shutdown_background();
        }
        Err(error) => _ = sender.send(Err(error)),
    };
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(main)?;
    receiver.await.map_err(|_| io::Error::other(format!("the kit's {name} thread panicked")))?
}
