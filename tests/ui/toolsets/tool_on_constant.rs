use guarded_tools::{tool, toolset};

struct Billing;

#[toolset]
impl Billing {
    #[tool]
    const MOST: u32 = 5;

    #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
    fn invoice(&self) {}
}

fn main() {}
