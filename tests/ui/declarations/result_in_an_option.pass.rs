use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() -> Result<Option<u32>, String> {
    Ok(Some(7))
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
