use guarded_tools::{agent, tool};

mod crm {
    use super::tool;

    #[tool(permissions = "write", irreversible = false, external_data = false)]
    pub fn add_note() {}
}

mod desk {
    use super::tool;

    #[tool(
        permissions = "write",
        irreversible = false,
        external_data = false,
        name = "add_ticket_note"
    )]
    pub fn add_note() {}
}

#[agent(
    permissions = "write",
    accept_risk(crm::add_note = "harmless"),
    tools(crm::add_note, desk::add_note)
)]
struct Support;

fn main() {}
