use guarded_tools::{agent, capability, tool};

#[capability(permissions = "write:crm", external_data = false, irreversible = true)]
struct Crm;

#[tool(permissions = "write:crm", irreversible = true, external_data = false)]
fn look_up(#[context] _crm: &Crm) {}

#[agent(permissions = "write", irreversible = true, tools(look_up))]
struct Support {
    crm: Crm,
}

fn main() {}
