use guarded_tools::agent;

mod billing {
    pub struct Billing;

    #[guarded_tools::toolset]
    impl Billing {
        #[tool(permissions = "read:billing", irreversible = false, external_data = false)]
        fn invoice(&self) {}
    }
}

#[agent(permissions = "read:billing", tools(billing.invoice))]
struct Viewer {
    billing: billing::Billing,
}

fn main() {}
