use guarded_tools::{agent, tool};

const LEAST: u32 = 100;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(min = LEAST, max = 10)] _limit: u32) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
