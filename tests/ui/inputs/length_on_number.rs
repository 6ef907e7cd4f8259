use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(min_len = 1, max_len = 80)] limit: u32) -> u32 {
    limit
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
