use guarded_tools::{agent, input, tool};

#[input]
struct SearchInput {
    name: String,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_input: SearchInput) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
