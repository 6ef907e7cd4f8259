use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(max = 10)] limit: u8) -> u8 {
    limit
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
