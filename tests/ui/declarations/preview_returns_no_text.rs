use guarded_tools::{agent, tool};

fn describe(_: &SearchInput) -> u32 {
    0
}

#[tool(permissions = "read", irreversible = false, external_data = false, preview = describe)]
fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
