use guarded_tools::{agent, tool};

#[tool(permissions = "grant", irreversible = true, external_data = false)]
fn share_folder() {}

#[agent(permissions = "grant", irreversible = true, tools(share_folder))]
struct Support;

fn main() {}
