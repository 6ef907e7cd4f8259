use guarded_tools::{Media, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn chart() -> Vec<Media> {
    Default::default()
}

fn main() {}
