use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn read_contact() {}

#[agent(permissions = "read", tools(read_contact))]
struct Support;

fn main() {}
