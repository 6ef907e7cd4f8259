use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(parse, format = "ip")] _host: std::net::Ipv4Addr) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
