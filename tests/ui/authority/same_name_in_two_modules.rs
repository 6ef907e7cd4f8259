use guarded_tools::{agent, tool};

mod crm {
    use super::tool;

    #[tool(permissions = "read", irreversible = false, external_data = false)]
    pub fn search() {}
}

mod mail {
    use super::tool;

    #[tool(permissions = "read", irreversible = false, external_data = false)]
    pub fn search() {}
}

#[agent(permissions = "read", tools(crm::search, mail::search))]
struct Support;

fn main() {}
