use guarded_tools::{Media, tool};

type Chart = Media;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn chart() -> Chart {
    unimplemented!()
}

fn main() {}
