//! Capabilities and helpers that the fixtures find in another crate.
//!
//! Each binary is a list of tools for `cargo guarded-tools check`, which the command's own tests
//! compare with its report. Nothing here is ever run.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Mutex;

use guarded_tools::capability;

#[capability(permissions = "none")]
#[derive(Clone)]
pub struct Disk(pub PathBuf);

impl Disk {
    pub fn new(root: &str) -> io::Result<Self> {
        std::fs::create_dir_all(root).map(|()| Self(root.into()))
    }

    pub fn read(&self, name: impl AsRef<std::path::Path>) -> io::Result<String> {
        std::fs::read_to_string(self.0.join(name))
    }

    pub async fn write(&self, name: &str) -> io::Result<()> {
        tokio::fs::write(self.0.join(name), "").await
    }

    pub fn with_text<T>(&self, name: &str, then: impl FnOnce(String) -> T) -> io::Result<T> {
        self.read(name).map(then)
    }

    pub fn names(&self) -> io::Result<impl Iterator<Item = PathBuf>> {
        Ok(std::fs::read_dir(&self.0)?.flatten().map(|entry| entry.path()))
    }

    pub fn depth(&self) -> usize {
        self.0.components().count()
    }
}

#[capability(permissions = "none")]
#[derive(Default)]
pub struct Web {
    pub client: reqwest::Client,
}

impl Web {
    pub async fn text(&self, url: &str) -> reqwest::Result<String> {
        download(&self.client, url).await
    }

    /// The future is a helper's.
    pub fn later(&self, url: &str) -> impl Future<Output = reqwest::Result<String>> {
        download(&self.client, url)
    }

    /// The future is a type of reqwest's.
    pub fn send(&self, url: &str) -> impl Future<Output = reqwest::Result<reqwest::Response>> {
        self.client.get(url).send()
    }
}

#[capability(permissions = "none")]
pub struct Db(pub Mutex<rusqlite::Connection>);

impl Db {
    pub fn count(&self) -> rusqlite::Result<i64> {
        self.0.lock().unwrap().query_row("SELECT 1", [], |row| row.get(0))
    }
}

#[capability(permissions = "none")]
pub trait Mailer: Send + Sync {
    fn send(&self) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send + '_>>;
}

pub struct Smtp(pub String);

impl Mailer for Smtp {
    fn send(&self) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send + '_>> {
        Box::pin(async { tokio::net::TcpStream::connect(&self.0).await.map(drop) })
    }
}

pub async fn download(client: &reqwest::Client, url: &str) -> reqwest::Result<String> {
    client.get(url).send().await?.text().await
}

pub fn tidy(path: &str) -> io::Result<()> {
    std::fs::remove_file(path)
}
