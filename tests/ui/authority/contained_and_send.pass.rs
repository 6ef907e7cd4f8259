use guarded_tools::capability;

#[capability(permissions = "write", external_data = false, contained = "a copy")]
pub struct Scratch;

fn main() {}
