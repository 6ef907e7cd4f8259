use guarded_tools::tool;

struct Crm;

impl Crm {
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn search(_query: String) {}
}

fn main() {}
