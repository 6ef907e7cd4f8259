// The trait that hands a tool its capabilities, and checks them, cannot be named.

use guarded_tools::tool;

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

struct Support;

impl guarded_tools::declare::context::Supplies<guarded_tools::__private::Nil, search, u8> for Support {
    fn supply(&self, _: Option<&guarded_tools::CallInfo>) {}
}

fn main() {}
