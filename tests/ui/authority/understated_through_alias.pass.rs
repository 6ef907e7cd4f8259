use guarded_tools::{capability, tool};

#[capability(permissions = "write:crm", external_data = false)]
struct CrmWriter;

type CrmReader = std::sync::Arc<CrmWriter>;

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn look_up(#[context] _crm: &CrmReader) {}

fn main() {}
