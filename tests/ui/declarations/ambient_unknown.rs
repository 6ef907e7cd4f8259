use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false, ambient = "sockets")]
fn search() {}

fn main() {}
