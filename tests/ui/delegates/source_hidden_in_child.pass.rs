use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn read_ticket() {}

#[agent(permissions = "read", external_data = true, tools(read_ticket))]
struct Child;

#[tool(permissions = "read", irreversible = false, external_data = true)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

#[agent(
    permissions = "read",
    external_data = true,
    autonomous = true,
    tools(hand_over),
)]
struct Nightly(Delegate<Child>);

fn main() {}
