use guarded_tools::{agent, tool, toolset};

struct Billing<T>(T);

#[toolset]
impl Billing<u8> {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice))]
struct Viewer {
    billing: Billing<u8>,
}

fn main() {}
