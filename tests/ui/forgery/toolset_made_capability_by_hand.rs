// The check on a toolset looks for the trait, and not for the attribute.

use guarded_tools::{tool, toolset};

use guarded_tools::__private::*;

struct Billing;

#[toolset]
impl Billing {
    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}

    #[tool(permissions = "pay:billing", irreversible = true, external_data = false)]
    fn refund(&self) {}
}

impl Capability for Billing {
    const DECL: &'static CapabilityDecl = <guarded_tools::CallInfo as Capability>::DECL;

    type Destinations<D: child::Depth> = child::Unset;
}

fn main() {}
