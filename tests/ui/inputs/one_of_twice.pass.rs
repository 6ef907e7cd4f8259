use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(one_of("EUR", "USD"))] _currency: String) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
