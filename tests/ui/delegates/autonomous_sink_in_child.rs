use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn edit() {}

#[agent(permissions = "write:crm", tools(edit))]
struct Child;

#[tool(permissions = "write:crm", irreversible = false, external_data = false)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

#[agent(
    permissions = "write:crm",
    external_data = true,
    autonomous = true,
    tools(hand_over),
)]
struct Nightly(Delegate<Child>);

fn main() {}
