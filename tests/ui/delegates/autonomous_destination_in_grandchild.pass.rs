// `Middle` also delegates to itself, and holds its child behind an alias.

use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn fetch(_url: String) {}

#[agent(permissions = "read", tools(fetch))]
struct Child;

type Shared = std::sync::Arc<Delegate<Child>>;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn pass_on(#[context] _child: &Delegate<Child>) {}

#[agent(permissions = "read", tools(pass_on, hand_over))]
struct Middle(Shared, Delegate<Self>);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn hand_over(#[context] _child: &Delegate<Middle>) {}

#[agent(
    permissions = "read",
    external_data = true,
    autonomous = true,
    tools(hand_over),
)]
struct Nightly(Delegate<Middle>);

fn main() {}
