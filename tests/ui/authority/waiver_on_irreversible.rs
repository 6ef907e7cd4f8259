use guarded_tools::{agent, tool};

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn refund() {}

#[agent(
    permissions = "pay",
    irreversible = true,
    accept_risk(refund = "small sums"),
    tools(refund)
)]
struct Support;

fn main() {}
