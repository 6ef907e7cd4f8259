use guarded_tools::{agent, input, tool};

#[input]
struct Id(String);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(max_len = 8)] _id: Id) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
