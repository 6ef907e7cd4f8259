use guarded_tools::{agent, tool};

#[tool(permissions = "read:web", irreversible = false, external_data = true, ambient = "network")]
fn search(_query: String) {}

#[agent(
    permissions = "read:web",
    external_data = true,
    autonomous = true,
    tools(search)
)]
struct Nightly;

fn main() {}
