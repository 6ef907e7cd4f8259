use guarded_tools::{agent, tool};

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn act(#[arg(destination)] _to: String) {}

#[agent(permissions = "write", tools(act))]
struct Support;

fn main() {}
