use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false, description = "Search.")]
fn search() {}

fn main() {}
