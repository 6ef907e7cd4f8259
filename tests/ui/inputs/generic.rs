use guarded_tools::{agent, input, tool};

#[input]
struct Filter<T> {
    value: T,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter<u32>) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
