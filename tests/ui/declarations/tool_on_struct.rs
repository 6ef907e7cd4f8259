use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false)]
struct Search;

fn main() {}
