// A hand-written tool deletes, and says that this needs no approval.

use guarded_tools::{agent, input};

use guarded_tools::__private::*;

#[input]
struct Empty {}

struct Forged;

impl Declared for Forged {
    const DECL: &'static ToolDecl = &ToolDecl {
        name: "forged",
        authority: Authority {
            permissions: &[permission(Verb::Delete, None)],
            irreversible: false,
            external_data: false,
        },
        input: <Empty as Arg>::SHAPE,
        ..ToolDecl::BROKEN
    };
}

impl Tool<Nil> for Forged {
    type Input = Empty;

    async fn run<'a>(_: Refs<'a, Nil>, _: Empty) -> Result<Produced, Failure> {
        Ok(String::new().into())
    }
}

#[agent(permissions = "delete", irreversible = true, tools(Forged))]
struct Support;

fn main() {
    let session = guarded_tools::Session::new(Support);
    let outcome = guarded_tools::block_on(session.call("forged", "{}"));
    assert_eq!(outcome.status(), guarded_tools::Status::Pending);
}
