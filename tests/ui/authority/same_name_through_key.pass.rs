use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

#[tool(permissions = "read", irreversible = false, external_data = false, name = "search_mail")]
fn find_mail() {}

#[agent(permissions = "read", tools(search, find_mail))]
struct Support;

fn main() {}
