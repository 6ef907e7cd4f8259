use guarded_tools::{agent, tool};

#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn act(#[arg(free)] _command: String) {}

#[agent(permissions = "execute", tools(act))]
struct Support;

fn main() {}
