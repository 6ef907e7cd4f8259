use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() -> impl serde::Serialize {
    0
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
