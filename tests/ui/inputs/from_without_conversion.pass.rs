use guarded_tools::{agent, input, tool};

#[input]
enum Side {
    Left,
    Right,
}

#[derive(Clone, Debug)]
struct Align;

impl From<Side> for Align {
    fn from(_: Side) -> Self {
        Self
    }
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(from = Side)] _align: Align) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
