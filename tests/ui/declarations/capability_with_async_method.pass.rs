use guarded_tools::capability;

#[capability(permissions = "read", external_data = false)]
trait Crm: Send + Sync {
    fn count(&self) -> std::pin::Pin<Box<dyn Future<Output = u32> + Send + '_>>;
}

fn main() {}
