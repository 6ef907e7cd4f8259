//! Calls in a process that cannot start a thread. It has no harness, which would need one.

use std::future::pending;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::{env, thread};

use guarded_tools::{Session, agent, block_on, tool};

#[tool(permissions = "none", irreversible = false, external_data = false, timeout = "20ms")]
async fn hang() {
    pending().await
}

#[tool(permissions = "none", irreversible = false, external_data = false, timeout = "20ms")]
async fn answer() -> u32 {
    42
}

#[agent(permissions = "none", tools(answer, hang))]
struct Slow;

fn main() {
    // No system has room for a stack of this size.
    let huge = (usize::MAX / 4).to_string();
    if env::var("RUST_MIN_STACK").as_ref() != Ok(&huge) {
        let child =
            Command::new(env::current_exe().unwrap()).env("RUST_MIN_STACK", huge).output().unwrap();
        let errors = String::from_utf8_lossy(&child.stderr);
        return assert!(child.status.success(), "{errors}");
    }
    assert!(thread::Builder::new().spawn(|| ()).is_err());
    let session = Session::new(Slow);
    assert_eq!(block_on(session.call("answer", "{}")).text(), "42");
    // Nothing can keep this call's time limit, so it must not go on waiting.
    assert!(
        panic::catch_unwind(AssertUnwindSafe(|| block_on(session.call("hang", "{}")))).is_err()
    );
}
