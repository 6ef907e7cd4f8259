use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(default = 10)] limit: u32) -> u32 {
    limit
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
