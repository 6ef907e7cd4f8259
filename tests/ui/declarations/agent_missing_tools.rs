use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read")]
struct Support;

fn main() {}
