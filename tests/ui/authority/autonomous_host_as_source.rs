use guarded_tools::{agent, tool};

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn add_note() {}

#[agent(permissions = "write", external_data = true, autonomous = true, tools(add_note))]
struct Nightly;

fn main() {}
