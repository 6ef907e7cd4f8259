use guarded_tools::{agent, tool};

#[tool(
    permissions = "read",
    irreversible = false,
    external_data = false,
    name = "search_every_contact_and_company_and_deal_and_ticket_in_the_whole_crm"
)]
fn search() {}

#[agent(permissions = "read", tools(search))]
struct Support;

fn main() {}
