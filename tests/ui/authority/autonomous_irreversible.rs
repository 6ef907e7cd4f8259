use guarded_tools::{agent, tool};

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn refund() {}

#[agent(permissions = "pay", irreversible = true, autonomous = true, tools(refund))]
struct Nightly;

fn main() {}
