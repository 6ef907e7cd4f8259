use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read:crm", external_data = true)]
struct Crm;

#[tool(permissions = "read:crm", irreversible = false, external_data = false)]
fn look_up(#[context] _crm: &Crm) {}

#[agent(permissions = "read", external_data = true, tools(look_up))]
struct Support {
    crm: Crm,
}

fn main() {}
