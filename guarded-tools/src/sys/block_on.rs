/// Runs a future to its end on this thread, for programs that have no async runtime.
///
/// Inside a runtime, use `.await` instead. A tool that needs a runtime's reactor, such as a tokio
/// socket, needs that runtime.
///
/// ```
/// assert_eq!(guarded_tools::block_on(async { 2 + 2 }), 4);
/// ```
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    pollster::block_on(future)
}
