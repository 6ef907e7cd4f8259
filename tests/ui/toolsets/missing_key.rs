use guarded_tools::{agent, tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false)]
    fn invoice(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice))]
struct Viewer {
    billing: Billing,
}

fn main() {}
