// A hand-written agent borrows the tools of one that is granted more.

use guarded_tools::{agent, tool};

use guarded_tools::__private::*;

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact() {}

#[agent(permissions = "delete", irreversible = true, tools(delete_contact))]
struct Admin;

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
    const HELD: &'static [&'static CapabilityDecl] = &[];

    type Destinations<D: child::Depth> = child::Unset;

    fn toolset() -> &'static Toolset<Self> {
        const ENTRIES: &[Entry<Support>] = &[Entry::<Admin>::new::<delete_contact, _, _>(None)];
        static TOOLSET: Toolset<Support> = Toolset::new(ENTRIES);
        &TOOLSET
    }
}

fn main() {}
