use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_tags: std::collections::VecDeque<String>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
