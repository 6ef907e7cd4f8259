use guarded_tools::{agent, capability, tool};

#[capability(permissions = "execute:copy", external_data = true, contained = "it runs in a sandbox")]
pub struct Sandbox;

#[tool(permissions = "execute", irreversible = false, external_data = true)]
fn run(#[context] _: &Sandbox) {}

#[agent(permissions = "execute", external_data = true, tools(run), autonomous = true)]
pub struct Coder(Sandbox);

fn main() {}
