use guarded_tools::{agent, input, tool};

#[input]
struct Letter {
    #[arg(destination)]
    _to: String,
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn act(_letter: Letter) {}

#[agent(permissions = "write", tools(act))]
struct Support;

fn main() {}
