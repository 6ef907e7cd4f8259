use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn edit() {}

#[agent(permissions = "write:crm", tools(edit))]
struct Child;

#[agent(permissions = "write:crm", tools())]
struct Parent(Delegate<Child>);

fn main() {}
