use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn read_ticket() {}

#[agent(permissions = "read", external_data = true, tools(read_ticket))]
struct Child;

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn edit() {}

#[agent(
    permissions = "read, write",
    external_data = true,
    autonomous = true,
    tools(hand_over, edit),
)]
struct Nightly(Delegate<Child>);

fn main() {}
