use guarded_tools::capability;

#[capability(permissions = "none")]
trait Clock {}

fn main() {}
