use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() -> u32 {
    0
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
