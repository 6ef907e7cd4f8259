use guarded_tools::{agent, tool};

#[tool(
    permissions = "read",
    irreversible = false,
    external_data = false,
    at_least_one(name, email)
)]
fn search(name: Option<String>, email: Option<String>) -> Option<String> {
    name.or(email)
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
