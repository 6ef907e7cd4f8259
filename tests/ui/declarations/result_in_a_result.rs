use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() -> std::io::Result<Result<u32, String>> {
    Ok(Ok(7))
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
