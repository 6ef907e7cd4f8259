//! What any tool may do, though some of it reads a file or a variable deep inside.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Context;
use guarded_tools::{CallInfo, tool};

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn json(text: &str) -> serde_json::Result<String> {
    serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(text)?)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn errors(text: &str) -> anyhow::Result<String> {
    let number: u8 = text.parse().context("that is no number")?;
    Ok(format!("{:?}", anyhow::anyhow!("{number}")))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn panics(numbers: Vec<u32>) -> u32 {
    assert!(numbers.len() < 9, "too many");
    std::panic::catch_unwind(|| numbers[3]).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn logging(text: &str) {
    use tracing::Instrument;
    async { tracing::warn!(text) }.instrument(tracing::info_span!("logging")).await;
    log::info!("{text}");
    eprintln!("{text}");
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn patterns(pattern: &str, text: &str) -> Result<bool, regex::Error> {
    Ok(regex::Regex::new(pattern)?.is_match(text))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn clocks() -> String {
    format!("{:?} {:?} {}", SystemTime::now(), Instant::now().elapsed(), chrono::Utc::now())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn time_zone() -> String {
    chrono::Local::now().to_rfc3339()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn random_numbers(#[context] call: &CallInfo) -> usize {
    HashMap::from([(rand::random::<u64>(), call.id())]).len()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn threads(number: u32) -> bool {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::scope(|scope| drop(scope.spawn(|| sender.send(number))));
    std::thread::spawn(move || receiver.recv()).join().is_ok()
        && std::thread::available_parallelism().is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn timers() -> bool {
    let pause = Duration::from_millis(1);
    tokio::time::interval(pause).tick().await;
    tokio::time::timeout(pause, tokio::time::sleep(pause)).await.is_ok()
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn locks_and_channels(number: u32) -> Option<u32> {
    let lock = Arc::new(tokio::sync::Mutex::new(number));
    let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
    sender.send(*lock.lock().await).await.ok()?;
    tokio::select! {
        number = receiver.recv() => number,
        () = tokio::task::yield_now() => None,
    }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn tasks(number: u32) -> Result<u32, tokio::task::JoinError> {
    let mut set = tokio::task::JoinSet::new();
    set.spawn(async move { number });
    let number = tokio::task::spawn_blocking(move || number + 1).await?;
    tokio::spawn(async move { tokio::task::block_in_place(|| number) }).await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn own_runtime() -> std::io::Result<u32> {
    Ok(tokio::runtime::Runtime::new()?.block_on(async { 1 }))
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn paths_and_addresses(text: &str) -> bool {
    std::path::Path::new(text).join("a").extension().is_some()
        && text.parse::<std::net::SocketAddr>().is_ok()
        && reqwest::Url::parse(text).is_ok()
}
