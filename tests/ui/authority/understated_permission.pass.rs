use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read:crm, write:crm", external_data = false)]
struct Crm;

#[tool(permissions = "read:crm, write:crm", irreversible = false, external_data = false)]
fn look_up(#[context] _crm: &Crm) {}

#[agent(permissions = "read, write", tools(look_up))]
struct Support {
    crm: Crm,
}

fn main() {}
