use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(min_items = 100, max_items = 10)] ids: Vec<u32>) -> Vec<u32> {
    ids
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
