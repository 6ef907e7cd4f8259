use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(min = 1, max = 50, default = 100)] limit: u32) -> u32 {
    limit
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
