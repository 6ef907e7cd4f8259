use guarded_tools::{agent, input, tool};

#[input]
struct Letter {
    _text: String,
}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn act(#[arg(destination)] _letter: Letter) {}

#[agent(permissions = "write", tools(act))]
struct Support;

fn main() {}
