use guarded_tools::{agent, input, tool};

#[input]
enum Side {
    Left,
    Right,
}

impl From<Side> for std::fmt::Alignment {
    fn from(side: Side) -> Self {
        match side {
            Side::Left => Self::Left,
            Side::Right => Self::Right,
        }
    }
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(from = Side)] _align: std::fmt::Alignment) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
