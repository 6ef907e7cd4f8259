use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(open = "by id")] _names: std::collections::BTreeMap<u32, String>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
