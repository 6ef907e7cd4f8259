use guarded_tools::{agent, tool};

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn refund() {}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn note() {}

#[agent(
    permissions = "pay, write",
    irreversible = true,
    tools(refund, note),
    allow_permits(refund = "small sums")
)]
struct Desk;

fn main() {}
