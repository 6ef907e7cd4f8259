use guarded_tools::{Delegate, agent, tool};

#[tool(permissions = "read:web", irreversible = false, external_data = true, ambient = "network")]
fn search(_query: String) {}

#[agent(permissions = "read:web", external_data = true, tools(search))]
struct Researcher;

#[tool(permissions = "read:web", irreversible = false, external_data = true)]
fn research(#[context] _researcher: &Delegate<Researcher>, _question: String) {}

#[agent(
    permissions = "read:web",
    external_data = true,
    autonomous = true,
    tools(research)
)]
struct Nightly(Delegate<Researcher>);

fn main() {}
