// Each verb against each grant: all but the diagonal is refused.

use guarded_tools::{agent, tool};

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn read() {}

#[tool(permissions = "write", irreversible = false, external_data = false)]
fn write() {}

#[tool(permissions = "execute", irreversible = false, external_data = false)]
fn execute() {}

#[tool(permissions = "delete", irreversible = true, external_data = false)]
fn delete() {}

#[tool(permissions = "send", irreversible = true, external_data = false)]
fn send() {}

#[tool(permissions = "pay", irreversible = true, external_data = false)]
fn pay() {}

#[tool(permissions = "grant", irreversible = true, external_data = false)]
fn grant() {}

#[agent(permissions = "read", irreversible = true, tools(read))]
struct MayRead;

#[agent(permissions = "write", irreversible = true, tools(write))]
struct MayWrite;

#[agent(permissions = "execute", irreversible = true, tools(execute))]
struct MayExecute;

#[agent(permissions = "delete", irreversible = true, tools(delete))]
struct MayDelete;

#[agent(permissions = "send", irreversible = true, tools(send))]
struct MaySend;

#[agent(permissions = "pay", irreversible = true, tools(pay))]
struct MayPay;

#[agent(permissions = "grant", irreversible = true, tools(grant))]
struct MayGrant;

fn main() {}
