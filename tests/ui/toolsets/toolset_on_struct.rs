#[guarded_tools::toolset]
struct Billing;

fn main() {}
