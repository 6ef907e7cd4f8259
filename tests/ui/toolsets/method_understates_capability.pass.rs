use guarded_tools::{capability, tool, toolset};

#[capability(permissions = "read:billing", external_data = false)]
struct Ledger;

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self, #[context] _ledger: &Ledger) {}
}

fn main() {}
