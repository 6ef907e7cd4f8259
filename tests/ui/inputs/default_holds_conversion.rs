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

#[input]
struct Layout {
    #[arg(from = Side, default = "left")]
    align: std::fmt::Alignment,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(default = Layout { align: std::fmt::Alignment::Left })] _layout: Layout) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
