use guarded_tools::{capability, tool};

#[capability(permissions = "read:crm", external_data = false)]
struct CrmReader;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact(#[context] _crm: &CrmAdmin) {}

#[tool(permissions = "read:crm", irreversible = false, external_data = false)]
fn read_contact(#[context] crm: &CrmReader) {
    delete_contact(crm);
}

fn main() {}
