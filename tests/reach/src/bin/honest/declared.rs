//! Tools that say what they reach. Each kind must be enough by itself.

use std::io::{self, Write};

use guarded_tools::{tool, toolset};

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "files")]
async fn declares_files(path: &str) -> io::Result<String> {
    std::fs::copy(path, "copy")?;
    tokio::fs::read_to_string(path).await
}

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "network")]
async fn declares_network(address: &str) -> io::Result<()> {
    tokio::net::TcpStream::connect(address).await?;
    std::net::TcpStream::connect(address)?.write_all(b"hello")
}

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "process")]
async fn declares_process(program: &str) -> io::Result<bool> {
    std::process::Command::new(program).spawn()?.wait_with_output()?;
    Ok(tokio::process::Command::new(program).output().await?.status.success())
}

#[tool(permissions = "none", irreversible = false, external_data = false, ambient = "network")]
fn declares_too_much() {}

pub struct Variables(String);

#[toolset(ambient = "environment")]
impl Variables {
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn declared_by_toolset(&self) -> Option<String> {
        std::env::var(&self.0).ok()
    }

    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn beside_it(&self) -> usize {
        self.0.len()
    }
}
