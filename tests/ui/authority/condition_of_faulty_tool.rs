use guarded_tools::{agent, tool};

#[tool(permissions = "exeucte:shell", irreversible = false, external_data = false)]
fn run(command: String) -> String {
    command
}

fn is_read_only(input: &RunInput) -> bool {
    input.command == "ls"
}

#[agent(
    permissions = "execute:shell",
    external_data = true,
    autonomous = true,
    tools(run),
    accept_risk(run = "these only read" if is_read_only)
)]
struct Coder;

fn main() {}
