use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search<'a>(query: &'a str) -> &'a str {
    query
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
