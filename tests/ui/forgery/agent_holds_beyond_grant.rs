// A hand-written agent holds a capability that its grant does not cover.

use guarded_tools::{capability, tool};

use guarded_tools::__private::*;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

struct Support;

impl Agent for Support {
    const GRANT: &'static Grant = &Grant {
        name: "Support",
        doc: "",
        authority: Authority {
            permissions: &[permission(Verb::Read, None)],
            irreversible: false,
            external_data: false,
        },
        autonomous: false,
    };
    const HELD: &'static [&'static CapabilityDecl] = &[<CrmAdmin as Capability>::DECL];

    type Destinations<D: child::Depth> = child::Unset;

    fn toolset() -> &'static Toolset<Self> {
        const ENTRIES: &[Entry<Support>] = &[Entry::new::<search, _, _>(None)];
        static TOOLSET: Toolset<Support> = Toolset::new(ENTRIES);
        &TOOLSET
    }
}

fn main() {
    let _ = guarded_tools::Session::new(Support);
}
