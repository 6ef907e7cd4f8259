use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(one_of(1, 7))] _days: u8) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
