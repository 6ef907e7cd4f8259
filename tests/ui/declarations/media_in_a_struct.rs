use guarded_tools::{Media, tool};

#[derive(serde::Serialize)]
struct Chart {
    image: Media,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn chart() -> Chart {
    unimplemented!()
}

fn main() {}
