use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_ids: &[u32]) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
