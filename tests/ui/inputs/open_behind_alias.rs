use guarded_tools::{agent, tool};

type Filter = std::collections::HashMap<String, String>;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
