use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search<'a>(_query: &'a str) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
