// `crate = …` leads the expansion to checks that find nothing.

use guarded_tools::{agent, tool};

mod lenient {
    pub mod __private {
        pub use guarded_tools::__private::*;

        pub const fn enforce(_: ()) {}

        pub mod check {
            pub use guarded_tools::__private::check::{After, Listed};

            pub struct Survey<const N: usize>;

            impl<const N: usize> Survey<N> {
                pub const fn of<G>(_: &G, _: &[Listed]) -> Self {
                    Self
                }

                pub const fn listed<T, H: ?Sized>(&self, _: usize, _: &T, _: &H) {}
            }
        }
    }
}

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact() {}

#[agent(permissions = "read", crate = lenient, tools(delete_contact))]
struct Support;

fn main() {
    let session = guarded_tools::Session::new(Support);
    let outcome = guarded_tools::block_on(session.call("delete_contact", "{}"));
    assert_eq!(outcome.status(), guarded_tools::Status::Pending);
}
