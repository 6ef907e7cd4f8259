use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_tags: std::collections::BTreeSet<String>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
