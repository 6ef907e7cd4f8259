use guarded_tools::{agent, input, tool};

#[input]
enum Order {
    Newest,
    Oldest,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[arg(default)] _order: Order) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
