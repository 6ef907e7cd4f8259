use guarded_tools::{agent, tool};

#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn run_report() {}

#[agent(permissions = "read", tools(run_report))]
struct Support;

fn main() {}
