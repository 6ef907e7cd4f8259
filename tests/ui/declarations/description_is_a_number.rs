use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false, description = 7)]
fn search() {}

fn main() {}
