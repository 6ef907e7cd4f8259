use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(parse)] _host: std::net::IpAddr) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
