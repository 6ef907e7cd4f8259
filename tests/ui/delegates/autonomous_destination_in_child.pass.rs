use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn fetch(_url: String) {}

#[agent(permissions = "read", tools(fetch))]
struct Child;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn hand_over(#[context] _child: &Delegate<Child>) {}

#[agent(
    permissions = "read",
    external_data = true,
    autonomous = true,
    tools(hand_over),
)]
struct Nightly(Delegate<Child>);

fn main() {}
