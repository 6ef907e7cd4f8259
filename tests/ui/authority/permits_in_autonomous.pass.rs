use guarded_tools::{agent, tool};

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn refund() {}

#[agent(
    permissions = "pay, write",
    irreversible = true,
    tools(refund),
    allow_permits(refund = "small sums")
)]
struct Desk;

fn main() {}
