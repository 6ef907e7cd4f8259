use guarded_tools::{agent, tool};

#[tool(permissions = "execute:shell", irreversible = false, external_data = false)]
fn run_command(_command: String) {}

#[agent(
    permissions = "execute:shell",
    autonomous = true,
    accept_risk(run_command = "it runs in a container that is thrown away"),
    tools(run_command)
)]
struct Nightly;

fn main() {}
