use guarded_tools::{capability, tool};

#[capability(permissions = "write:crm", external_data = false)]
struct CrmWriter;

#[tool(
    permissions = "read",
    irreversible = false,
    external_data = false,
    timout = "30s",
    name = "crm.search"
)]
async fn search(
    #[context] _crm: &CrmWriter,
    #[arg(pattern = "(")] _query: String,
    #[arg(min = 9, max = 1)] _limit: u8,
    _extra: serde_json::Value,
) {
}

fn main() {}
