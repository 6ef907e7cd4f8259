use guarded_tools::{agent, tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice, old.invoice))]
struct Viewer {
    billing: Billing,
    old: std::sync::Arc<Billing>,
}

fn main() {}
