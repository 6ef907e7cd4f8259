//! An MCP server for one folder: `cargo run --example files --features mcp -- DIR [--write]`.

mod agents;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;

use axum::http::{StatusCode, header::AUTHORIZATION, request::Parts};
use clap::Parser;
use guarded_tools::{Agent, Event, EventKind, mcp};
use guarded_tools_kit::files::Folder;
use subtle::ConstantTimeEq;

use self::agents::{Editor, Viewer};

/// Serves one folder to an MCP client, on stdin and stdout unless --http is given.
#[derive(Parser)]
#[command(name = "files")]
struct Options {
    /// The folder to serve. No path leads out of it
    dir: PathBuf,
    /// Also offer tools that change a draft of the folder. The user approves its diff
    #[arg(long)]
    write: bool,
    /// Keep the draft in this folder, so that it outlives the server. The default is a temporary one
    #[arg(long, value_name = "STATE", requires = "write")]
    draft: Option<PathBuf>,
    /// Serve Streamable HTTP on this port of 127.0.0.1 (0: any free one). Clients send the bearer
    /// token in FILES_TOKEN, or else the one that is printed
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run(Options::parse()).await else { return ExitCode::SUCCESS };
    eprintln!("files: {error}");
    ExitCode::FAILURE
}

async fn run(Options { dir, write, draft, http }: Options) -> Result<(), Box<dyn Error>> {
    if !write {
        return serve(Viewer(Folder::open(dir)?), http, log).await;
    }
    let temporary = tempfile::tempdir()?;
    let editor = Editor::open(&dir, draft.as_deref().unwrap_or(temporary.path()))?;
    let observed = editor.clone();
    let observer = move |event: &Event| {
        observed.catch_up(event);
        log(event);
    };
    serve(editor, http, observer).await
}

async fn serve(
    agent: impl Agent + Clone,
    port: Option<u16>,
    observer: impl Fn(&Event) + Send + Sync + 'static,
) -> Result<(), Box<dyn Error>> {
    let server = mcp::Server::new()
        .name("files", env!("CARGO_PKG_VERSION"))
        .instructions("These tools work in one folder. Paths are relative to it, such as a/b.txt.")
        .observer(observer);
    let Some(port) = port else { return Ok(server.stdio(agent).await?) };

    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    eprintln!("Serving http://{}/mcp", listener.local_addr()?);

    // Loopback is open to every user of this machine, so it is no login.
    let token = std::env::var("FILES_TOKEN").ok().filter(|token| !token.is_empty());
    let token = token.unwrap_or_else(|| {
        let token = uuid::Uuid::new_v4().simple().to_string();
        eprintln!("Send the header `Authorization: Bearer {token}`");
        token
    });
    let service = server.http(async move |request: Parts| {
        let header = request.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let (scheme, sent) = header.and_then(|text| text.split_once(' ')).unwrap_or_default();
        if scheme.eq_ignore_ascii_case("bearer") && sent.as_bytes().ct_eq(token.as_bytes()).into() {
            Ok(mcp::Caller::new("owner", agent))
        } else {
            Err(StatusCode::UNAUTHORIZED)
        }
    });
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}

/// To stderr, since stdout belongs to the protocol.
fn log(event: &Event) {
    if let (EventKind::Ended, Some(status)) = (event.kind(), event.status()) {
        let reason = event.reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
        eprintln!("{}: {status}{reason}", event.tool().escape_debug());
    }
}
