use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: serde_json::Value) {}

#[tool(permissions = "write", irreversible = false, external_data = false, nots = "slow")]
fn update() {}

#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn run() {}

#[agent(permissions = "read", tools(search, update, run))]
struct Support;

fn main() {}
