use guarded_tools::{agent, tool};

fn may_search() -> bool {
    true
}

#[tool(permissions = "read", irreversible = false, external_data = false, authorize = may_search)]
fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
