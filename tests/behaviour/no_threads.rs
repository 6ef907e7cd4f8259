//! Time limits in a process that cannot start a thread. It has no harness, which would need one.

use std::future::pending;
use std::process::Command;
use std::{env, thread};

use guarded_tools::{Reason, Session, agent, block_on, tool};

#[tool(permissions = "none", irreversible = false, external_data = false, timeout = "20ms")]
async fn hang() {
    pending().await
}

#[agent(permissions = "none", tools(hang))]
struct Slow;

fn main() {
    // No system has room for a stack of this size.
    let huge = (usize::MAX / 4).to_string();
    if env::var("RUST_MIN_STACK").as_ref() != Ok(&huge) {
        let child =
            Command::new(env::current_exe().unwrap()).env("RUST_MIN_STACK", huge).output().unwrap();
        let errors = String::from_utf8_lossy(&child.stderr);
        return assert!(child.status.success() && errors.is_empty(), "{errors}");
    }
    assert!(thread::Builder::new().spawn(|| ()).is_err());
    assert_eq!(block_on(Session::new(Slow).call("hang", "{}")).reason(), Some(Reason::TimedOut));
}
