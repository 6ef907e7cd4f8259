use guarded_tools::{agent, capability, tool};

#[capability(permissions = "write:crm", external_data = false)]
struct CrmWriter;

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn update_contact(#[context] _crm: &CrmWriter) {}

#[agent(permissions = "read:crm, write:crm", tools(update_contact))]
struct Support {
    crm: CrmWriter,
}

fn main() {}
