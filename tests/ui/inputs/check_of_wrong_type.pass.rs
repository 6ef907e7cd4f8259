use guarded_tools::{agent, tool};

fn even(n: &u32) -> Result<(), &'static str> {
    if n % 2 == 0 { Ok(()) } else { Err("must be even") }
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(check = even)] _count: u32) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
