use guarded_tools::capability;

#[capability(permissions = "none")]
trait Clock: Send + Sync {}

fn main() {}
