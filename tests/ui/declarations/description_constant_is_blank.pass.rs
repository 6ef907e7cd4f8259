use guarded_tools::tool;

const ABOUT: &str = "Search the notes.";

#[tool(permissions = "read", irreversible = false, external_data = false, description = ABOUT)]
fn search() {}

fn main() {}
