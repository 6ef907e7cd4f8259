use guarded_tools::{agent, input, tool};

#[input]
struct Id(#[arg(max_len = 8)] String);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_id: Id) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
