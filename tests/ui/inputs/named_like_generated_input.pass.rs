use guarded_tools::{agent, input, tool};

#[input]
struct Filter {
    name: String,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_input: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
