use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(trim)] query: String) {
    let _length = query.len();
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
