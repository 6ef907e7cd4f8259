use guarded_tools::{agent, capability, tool};

#[capability(permissions = "read", external_data = false)]
struct Database;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[context] _db: &Database) {}

#[agent(permissions = "read", tools(search))]
struct Support {
    db: Database,
}

fn main() {}
