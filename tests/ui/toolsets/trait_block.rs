use guarded_tools::{agent, tool, toolset};

trait Invoices {
    fn invoice(&self);
}

struct Billing;

#[toolset]
impl Invoices for Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice))]
struct Viewer {
    billing: Billing,
}

fn main() {}
