use guarded_tools::{agent, tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice))]
struct Viewer {
    billing: Billing,
}

fn main() {}
