//! Ways out of the code that a tool has beside its function, and out of a toolset.

use std::path::Path;

use guarded_tools::{tool, toolset};

#[tool(permissions = "none", irreversible = false, external_data = false, authorize = is_admin)]
fn environment_in_authorize() {}

async fn is_admin(_: &EnvironmentInAuthorizeInput) -> bool {
    std::env::var_os("ADMIN").is_some()
}

#[tool(permissions = "none", irreversible = false, external_data = false, preview = contents)]
fn files_in_preview(path: &str) -> usize {
    path.len()
}

fn contents(input: &FilesInPreviewInput) -> std::io::Result<String> {
    std::fs::read_to_string(&input.path)
}

#[tool(permissions = "none", irreversible = false, external_data = false)]
fn files_in_check(#[arg(check = exists)] path: &str) -> usize {
    path.len()
}

fn exists(path: &str) -> Result<(), &'static str> {
    Path::new(path).exists().then_some(()).ok_or("there is no such file")
}

pub struct Billing(reqwest::Client);

#[toolset]
impl Billing {
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    async fn network_by_self(&self, url: &str) -> bool {
        self.0.post(url).send().await.is_ok()
    }
}
