use guarded_tools::{agent, input, tool};

#[input]
struct Page {
    size: u8,
}

#[input]
struct Filter {
    #[serde(flatten)]
    page: Page,
}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(_filter: Filter) {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
