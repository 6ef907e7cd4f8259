use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read", external_data = false)]
struct Crm;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[context] _crm: &Crm) {}

#[agent(permissions = "read", tools(search))]
struct Support {
    crm: Crm,
}

fn main() {}
