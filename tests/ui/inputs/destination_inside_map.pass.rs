use guarded_tools::{agent, input, tool};

#[input]
struct Host(#[arg(destination)] String);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_hosts: Vec<Host>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
