use guarded_tools::{agent, tool};

#[derive(serde::Serialize)]
struct Card;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() -> Card {
    Card
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
