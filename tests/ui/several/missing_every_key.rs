use guarded_tools::{agent, tool};

#[tool]
fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
