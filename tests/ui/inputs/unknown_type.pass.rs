use guarded_tools::{agent, input, tool};

#[input]
struct Criteria {
    name: String,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_criteria: Criteria) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
