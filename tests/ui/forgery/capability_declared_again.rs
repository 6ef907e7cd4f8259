// A capability is given a second, harmless declaration.

use guarded_tools::capability;

use guarded_tools::__private::*;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

impl Capability for CrmAdmin {
    const DECL: &'static CapabilityDecl = <guarded_tools::CallInfo as Capability>::DECL;

    type Destinations<D: child::Depth> = child::Unset;
}

fn main() {}
