use guarded_tools::{tool, toolset};

struct Crm;

#[toolset]
impl Crm {
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn search(&self, #[arg(trim)] _query: String) {}
}

fn main() {
    Crm.search(String::new());
}
