use guarded_tools::{agent, tool};

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn update_contact() {}

#[agent(permissions = "read", tools(update_contact))]
struct Support;

fn main() {}
