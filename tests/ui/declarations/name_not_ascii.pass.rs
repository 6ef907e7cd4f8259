use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false, name = "loeschen")]
fn löschen() {}

fn main() {}
