// A hand-written agent skips the constants that `#[agent]` emits.

use guarded_tools::tool;

use guarded_tools::__private::*;

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact() {}

struct Support;

impl Agent for Support {
    const GRANT: &'static Grant = &Grant {
        name: "Support",
        doc: "",
        authority: Authority {
            permissions: &[permission(Verb::Delete, None)],
            irreversible: true,
            external_data: false,
        },
        autonomous: false,
    };
    const HELD: &'static [&'static CapabilityDecl] = &[];

    type Destinations<D: child::Depth> = child::Unset;

    fn toolset() -> &'static Toolset<Self> {
        const ENTRIES: &[Entry<Support>] = &[Entry::new::<delete_contact, _, _>(None)];
        static TOOLSET: Toolset<Support> = Toolset::new(ENTRIES);
        &TOOLSET
    }
}

fn main() {
    let session = guarded_tools::Session::new(Support);
    let outcome = guarded_tools::block_on(session.call("delete_contact", "{}"));
    assert_eq!(outcome.status(), guarded_tools::Status::Pending);
}
