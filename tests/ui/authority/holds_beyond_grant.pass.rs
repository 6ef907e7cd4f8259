use guarded_tools::{agent, capability, tool};

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
