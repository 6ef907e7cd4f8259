use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read:crm", external_data = false)]
struct CrmReader;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[tool(permissions = "read:crm", irreversible = false, external_data = false)]
fn read_contact(#[context] _crm: &CrmReader, _id: String) {}

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact(#[context] _crm: &CrmAdmin, _id: String) {}

#[agent(permissions = "read:crm", tools(read_contact, delete_contact))]
struct Support {
    crm: CrmReader,
}

fn main() {}
