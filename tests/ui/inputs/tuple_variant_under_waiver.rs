// Nothing can be known of this type, so the waiver, which depends on it, is not judged.

use guarded_tools::{agent, input, tool};

#[input]
enum Page {
    Home,
    Other(String),
}

#[tool(permissions = "read:web", irreversible = false, external_data = false)]
fn fetch(_page: Page) {}

#[agent(
    permissions = "read",
    external_data = true,
    accept_risk(fetch = "a proxy limits the hosts"),
    tools(fetch)
)]
struct Support;

fn main() {}
