use guarded_tools::{agent, tool};

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn refund() {}

#[agent(permissions = "pay", irreversible = true, tools(refund))]
struct Support;

fn main() {}
