use guarded_tools::{agent, tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}

    #[tool(permissions = "pay:billing", irreversible = true, external_data = false)]
    fn refund(&self) {}
}

struct Crm;

#[toolset]
impl Crm {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn search(&self) {}
}

#[agent(permissions = "read:billing", tools(billing.invoice, crm.search))]
struct Viewer {
    billing: Billing,
    crm: Crm,
}

fn main() {}
