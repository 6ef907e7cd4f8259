use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read:crm", external_data = false)]
struct CrmReader;

#[capability(permissions = "pay", external_data = false)]
struct Till;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[context] _crm: &CrmReader) {}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn update() {}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn count() {}

fn plain() {}

#[agent(
    permissions = "read",
    accept_risk(count = "harmless", absent = "harmless"),
    tools(search, update, plain, count)
)]
struct Support {
    till: Till,
}

fn main() {}
