use guarded_tools::{agent, tool};

#[tool(permissions = "delete", irreversible = true, external_data = false)]
fn delete_contact() {}

#[agent(permissions = "delete", irreversible = true, tools(delete_contact))]
struct Support;

fn main() {}
