use guarded_tools::{agent, tool};

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn send_email() {}

#[agent(permissions = "send", irreversible = true, tools(send_email))]
struct Support;

fn main() {}
