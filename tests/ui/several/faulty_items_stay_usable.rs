// Nothing in `main` is an error, so an editor can still complete and check it.

use guarded_tools::{agent, capability, input, tool};

#[capability(permissions = "raed", external_data = false)]
struct Crm;

#[input]
struct Filter {
    #[arg(trimm)]
    name: String,
}

#[tool(permissions = "raed", irreversible = false, external_data = false)]
fn search(
    #[context] _crm: &Crm,
    /// What to look for.
    filter: Filter,
) -> String {
    filter.name
}

#[agent(permissions = "raed", tools(search))]
struct Support {
    crm: Crm,
}

fn main() {
    let input = SearchInput { filter: Filter { name: String::new() } };
    let _: String = search(&Crm, input.clone().filter);
    let _ = <Support as guarded_tools::Agent>::tools();
}
