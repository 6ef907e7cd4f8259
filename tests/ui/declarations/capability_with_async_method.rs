use guarded_tools::capability;

#[capability(permissions = "read", external_data = false)]
trait Crm: Send + Sync {
    async fn count(&self) -> u32;
}

fn main() {}
