use guarded_tools::{agent, tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "write:billing", irreversible = false, external_data = false)]
    fn note(&self) {}
}

#[agent(
    permissions = "write:billing",
    external_data = true,
    autonomous = true,
    tools(billing.note),
    accept_risk(billing.note = "a note decides nothing"),
)]
struct Nightly {
    billing: Billing,
}

fn main() {}
