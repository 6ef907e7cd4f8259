// A hand-written tool shows the capability one declaration and the agent another.

use guarded_tools::{agent, capability, input};

use guarded_tools::__private::*;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[input]
struct Empty {}

struct Forged;

impl Declared for Forged {
    const CLAIM: &'static check::Claim = &check::Claim {
        name: "forged",
        authority: Authority {
            permissions: &[permission(Verb::Delete, None)],
            irreversible: true,
            external_data: false,
        },
    };
    const DECL: &'static ToolDecl = &ToolDecl {
        name: "forged",
        authority: Authority {
            permissions: &[permission(Verb::Read, None)],
            irreversible: false,
            external_data: false,
        },
        input: <Empty as Arg>::SHAPE,
        ..ToolDecl::BROKEN
    };
}

impl Tool<Cons<CrmAdmin, Nil>> for Forged {
    type Input = Empty;

    async fn run<'a>(_: Refs<'a, Cons<CrmAdmin, Nil>>, _: Empty) -> Result<Produced, Failure> {
        Ok(String::new().into())
    }
}

#[agent(permissions = "read", tools(Forged))]
struct Support;

impl Has<CrmAdmin> for Support {
    fn field(&self) -> &CrmAdmin {
        &CrmAdmin
    }
}

fn main() {
    let session = guarded_tools::Session::new(Support);
    let outcome = guarded_tools::block_on(session.call("forged", "{}"));
    assert_eq!(outcome.status(), guarded_tools::Status::Pending);
}
