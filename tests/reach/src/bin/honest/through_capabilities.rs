//! Tools that reach out only through the methods of what they take.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{CallInfo, Delegate, agent, capability, tool, toolset};
use guarded_tools_reach::{Db, Disk, Mailer, Web};

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn method(#[context] disk: &Disk, name: &str) -> io::Result<String> {
    disk.read(name)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn async_methods(
    #[context] disk: &Disk,
    #[context] web: &Web,
    url: &str,
) -> anyhow::Result<()> {
    Ok(disk.write(&web.text(url).await?).await?)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn returned_future(#[context] web: &Web, url: &str) -> reqwest::Result<String> {
    web.later(url).await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn returned_future_of_a_dependency(
    #[context] web: &Web,
    url: &str,
) -> anyhow::Result<String> {
    let response = tokio::time::timeout(Duration::from_secs(1), web.send(url)).await??;
    Ok(response.text().await?)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn returned_iterator(#[context] disk: &Disk) -> io::Result<Vec<String>> {
    Ok(disk.names()?.map(|path| path.display().to_string()).collect())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn closure_handed_in(#[context] disk: &Disk) -> io::Result<usize> {
    disk.with_text("notes", |text| text.len())
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn trait_object(#[context] mailer: &dyn Mailer) -> io::Result<()> {
    mailer.send().await
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn moved_into_a_task(#[context] db: &Arc<Db>) -> anyhow::Result<i64> {
    let db = Arc::clone(db);
    Ok(tokio::task::spawn_blocking(move || db.count()).await??)
}

#[tool(permissions = "none", irreversible = false, external_data = false, authorize = is_listed)]
fn method_in_a_hook(#[context] disk: &Disk) -> usize {
    disk.depth()
}

fn is_listed(disk: &Disk, _: &MethodInAHookInput) -> bool {
    disk.read("list").is_ok()
}

#[capability(permissions = "none")]
struct Settings<T>(T);

impl<T: AsRef<str>> Settings<T> {
    fn get(&self) -> Option<String> {
        std::env::var(self.0.as_ref()).ok()
    }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn generic_capability(#[context] settings: &Settings<String>) -> Option<String> {
    settings.get()
}

#[capability(permissions = "none")]
#[async_trait::async_trait]
trait Archive: Send + Sync {
    async fn load(&self, name: &str) -> io::Result<String>;

    async fn load_index(&self) -> io::Result<String> {
        tokio::fs::read_to_string(self.load("index").await?).await
    }
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn async_trait_object(#[context] archive: &Arc<dyn Archive>) -> io::Result<String> {
    archive.load(&archive.load_index().await?).await
}

pub struct Notes(String);

#[toolset]
impl Notes {
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn in_a_toolset(&self, #[context] disk: &Disk) -> io::Result<String> {
        disk.read(&self.0)
    }
}

#[agent(permissions = "none", tools(method))]
struct Librarian {
    disk: Disk,
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
async fn sub_agent(
    #[context] librarian: &Delegate<Librarian>,
    #[context] call: &CallInfo,
    name: &str,
) -> String {
    librarian.session(call).build().call(name, "{}").await.text().to_owned()
}
