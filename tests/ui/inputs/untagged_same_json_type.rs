use guarded_tools::{agent, input, tool};

#[input]
#[serde(untagged)]
enum Filter {
    Id(u32),
    Other(f64),
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
