use guarded_tools::{agent, input, tool};

#[input]
struct Host(#[arg(destination)] String);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(open = "by name")] _hosts: std::collections::HashMap<String, Host>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
