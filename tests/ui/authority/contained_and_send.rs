use guarded_tools::capability;

#[capability(permissions = "send", external_data = false, contained = "a copy")]
pub struct Scratch;

fn main() {}
