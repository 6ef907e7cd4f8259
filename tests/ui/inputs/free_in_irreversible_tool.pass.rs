use guarded_tools::{agent, input, tool};

#[input]
struct Letter {
    _text: String,
}

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn act(_letter: Letter) {}

#[agent(permissions = "send", irreversible = true, tools(act))]
struct Support;

fn main() {}
