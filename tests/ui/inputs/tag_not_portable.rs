use guarded_tools::{agent, input, tool};

#[input]
#[serde(tag = "@type")]
enum Filter {
    Name { name: String },
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
