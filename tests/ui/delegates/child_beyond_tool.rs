use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn edit() {}

#[agent(permissions = "write:crm", tools(edit))]
struct Child;

#[tool(permissions = "read:crm", irreversible = false, external_data = false)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

fn main() {}
