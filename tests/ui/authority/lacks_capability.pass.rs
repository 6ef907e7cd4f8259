use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read:crm", external_data = false)]
struct CrmReader;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[context] _crm: &CrmReader) {}

#[agent(permissions = "read", tools(search))]
struct Support {
    crm: CrmReader,
}

fn main() {}
