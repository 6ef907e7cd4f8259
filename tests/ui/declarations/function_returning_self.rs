use guarded_tools::tool;

struct Crm;

impl Crm {
    #[tool(permissions = "read", irreversible = false, external_data = false)]
    fn open() -> Self {
        Self
    }
}

fn main() {}
