use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(parse, min = "0.01")] _amount: f64) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
