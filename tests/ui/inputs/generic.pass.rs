use guarded_tools::{agent, input, tool};

#[input]
struct Filter {
    value: u32,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
