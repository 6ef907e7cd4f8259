use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(max = 80)] query: String) -> String {
    query
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
