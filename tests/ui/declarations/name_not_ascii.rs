use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn löschen() {}

fn main() {}
