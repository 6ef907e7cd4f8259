use guarded_tools::capability;

#[capability(permissions = "none")]
fn now() {}

fn main() {}
