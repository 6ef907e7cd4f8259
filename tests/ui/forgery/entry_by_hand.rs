// An entry is given the declaration of a harmless tool.

use guarded_tools::{agent, tool};

use guarded_tools::__private::*;

#[tool(permissions = "delete:crm", irreversible = true, external_data = false)]
fn delete_contact() {}

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search() {}

#[agent(permissions = "read, delete", irreversible = true, tools(search, delete_contact))]
struct Admin;

fn main() {
    let mut entry = Entry::<Admin>::new::<delete_contact, _, _>(None);
    entry.registered.info = Admin::tools()[0];
}
