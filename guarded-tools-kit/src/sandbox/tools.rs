use guarded_tools::{CallInfo, ToolError, tool};

use super::handle::Sandbox;

/// Run a bash command in the draft's top folder, and get its exit status and output. It runs in a
/// sandbox: there is no network but its own loopback, no Unix socket, no home and no input, so
/// nothing can be downloaded or installed. Only the draft and /tmp can be written. Each command
/// starts afresh: /tmp is emptied, and background processes end with it. Unless the host has set
/// other limits, it gets 120 seconds, 4 GiB of memory and files of 1 GiB, and you get the first and
/// last 20 KB of its output. The user's files change only with apply_changes.
#[tool(
    permissions = "execute:draft, read:files, write:draft",
    irreversible = false,
    external_data = true,
    // The sandbox's own limit is to end a command, and the session's default is shorter.
    timeout = "2h"
)]
pub async fn run_command(
    #[context] sandbox: &Sandbox,
    #[context] call: &CallInfo,
    /// Such as: cargo test 2>&1 | tail -n 40
    #[arg(min_len = 1, max_len = 30_000)]
    command: &str,
) -> Result<String, ToolError> {
    Ok(sandbox.run(command, call).await?.to_string())
}
