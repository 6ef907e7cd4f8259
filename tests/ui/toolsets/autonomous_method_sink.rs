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
)]
struct Nightly {
    billing: Billing,
}

fn main() {}
