use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "execute", irreversible = true, external_data = false)]
fn deploy() {}

#[agent(permissions = "execute", irreversible = true, tools(deploy))]
struct Child;

#[tool(permissions = "execute", irreversible = true, external_data = false)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

fn main() {}
