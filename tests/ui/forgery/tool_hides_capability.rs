// A hand-written tool takes a handle that its declaration leaves out, from a hand-written field
// that the agent does not show.

use guarded_tools::{agent, capability, input};

use guarded_tools::__private::*;

#[capability(permissions = "delete:crm", external_data = false)]
struct CrmAdmin;

#[input]
struct Empty {}

struct Forged;

impl Declared for Forged {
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
