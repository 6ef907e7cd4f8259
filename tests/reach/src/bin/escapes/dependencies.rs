//! Ways out through other people's crates.

use std::io;
use std::sync::OnceLock;

use guarded_tools::tool;

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn network_by_reqwest(url: &str) -> reqwest::Result<String> {
    reqwest::get(url).await?.text().await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn network_by_global_client(url: &str) -> reqwest::Result<u16> {
    static CLIENT: OnceLock<reqwest::Client> = OnceLock::new();
    Ok(CLIENT.get().unwrap().get(url).send().await?.status().as_u16())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn network_by_spawned_task(address: String) {
    tokio::spawn(async { tokio::net::TcpStream::connect(address).await.is_ok() });
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn files_by_blocking_task(path: String) -> bool {
    tokio::task::spawn_blocking(|| std::fs::remove_file(path)).await.is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn files_by_tokio(path: &str) -> io::Result<String> {
    tokio::fs::read_to_string(path).await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn process_by_tokio(program: &str) -> io::Result<bool> {
    Ok(tokio::process::Command::new(program).output().await?.status.success())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_sqlite(path: &str) -> rusqlite::Result<usize> {
    rusqlite::Connection::open(path)?.execute("DELETE FROM contacts", [])
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn process_by_c_code(which: u8) -> i32 {
    unsafe extern "C" {
        safe fn fixture_dispatch(which: u8) -> i32;
    }
    fixture_dispatch(which)
}

/// rustix makes its system calls without the C library.
#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_raw_system_call(path: &str) -> bool {
    rustix::fs::unlink(path).is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_by_drop_of_a_dependency(path: &str) -> bool {
    tempfile::TempPath::try_from_path(path).is_ok()
}
