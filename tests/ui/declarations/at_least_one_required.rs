use guarded_tools::{agent, tool};

#[tool(
    permissions = "read",
    irreversible = false,
    external_data = false,
    at_least_one(_name, _email)
)]
fn search(_name: String, _email: Option<String>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
