use guarded_tools::capability;

#[capability(permissions = "write", external_data = false, contained = "")]
pub struct Scratch;

fn main() {}
