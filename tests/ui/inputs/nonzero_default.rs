use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(default = 0)] _step: std::num::NonZeroI8) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
