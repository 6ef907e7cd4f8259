use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
async fn search() -> u32 {
    let count = std::sync::Arc::new(0);
    async {}.await;
    *count
}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
