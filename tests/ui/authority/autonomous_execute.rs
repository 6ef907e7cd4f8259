use guarded_tools::{agent, tool};

#[tool(permissions = "execute:shell", irreversible = false, external_data = false)]
fn run_command(_command: String) {}

#[agent(
    permissions = "execute:shell",
    autonomous = true,
    tools(run_command)
)]
struct Nightly;

fn main() {}
