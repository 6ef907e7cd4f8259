//! Another MCP server's tools behind the guard:
//! `cargo run --example gateway --features mcp,mcp-client -- DIR`.
//!
//! The other server is the `files` example. `imported.rs` is its module, as `regenerate.sh` made it.

#[allow(dead_code, reason = "only its `Editor` is served")]
#[path = "../files/agents.rs"]
mod files;
mod imported;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use guarded_tools::{Decision, agent, mcp};

use self::files::Editor;
use self::imported::Files;

/// The child still has `remove_file`, and nothing here can call it.
#[agent(
    permissions = "read:files, execute:files",
    irreversible = true,
    external_data = true,
    tools(
        files.list_files, files.read_file, files.read_image, files.search_files,
        files.write_file, files.apply_changes
    ),
    accept_risk(
        list_files = "the path goes only to this program's own child",
        read_file = "the path goes only to this program's own child",
        read_image = "the path goes only to this program's own child",
        search_files = "the pattern goes only to this program's own child"
    )
)]
struct Gateway {
    files: Files,
}

/// Serves a folder on stdin and stdout, through the `files` server and without its `remove_file`.
#[derive(Parser)]
#[command(name = "gateway")]
struct Options {
    /// The folder to serve. No path leads out of it
    dir: PathBuf,
    /// Be the child: the `files` server, asking nobody. Cargo builds one example at a time, so this
    /// program starts itself
    #[arg(long, hide = true)]
    unguarded: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Options { dir, unguarded } = Options::parse();
    let served = if unguarded { files_server(&dir).await } else { gateway(&dir).await };
    let Err(error) = served else { return ExitCode::SUCCESS };
    eprintln!("gateway: {error}");
    ExitCode::FAILURE
}

async fn gateway(dir: &Path) -> Result<(), Box<dyn Error>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--unguarded", "--"]).arg(dir);
    let client = mcp::Client::spawn(command).await?;
    let server = mcp::Server::new()
        .name("gateway", env!("CARGO_PKG_VERSION"))
        .instructions("These tools work in one folder. Paths are relative to it, such as a/b.txt.");
    server.stdio(Gateway { files: Files::new(client.clone()) }).await?;
    client.close().await;
    Ok(())
}

async fn files_server(dir: &Path) -> Result<(), Box<dyn Error>> {
    let state = tempfile::tempdir()?;
    Ok(unguarded().stdio(Editor::open(dir, state.path())?).await?)
}

/// Does what it is told, as most servers do. Its only client is the gateway, which has asked.
fn unguarded() -> mcp::Server {
    mcp::Server::new().approver(async |_| Decision::approve())
}
