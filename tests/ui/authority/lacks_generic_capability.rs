use guarded_tools::{agent, capability, tool};

struct Contact;
struct Invoice;

#[capability(permissions = "read", external_data = false)]
struct Table<Row>(std::marker::PhantomData<Row>);

#[tool(permissions = "read", irreversible = false, external_data = false)]
fn search(#[context] _table: &Table<Invoice>) {}

#[agent(permissions = "read", tools(search))]
struct Support {
    contacts: Table<Contact>,
}

fn main() {}
