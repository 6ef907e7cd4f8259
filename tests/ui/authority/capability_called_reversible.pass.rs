use guarded_tools::capability;

#[capability(permissions = "pay", external_data = false, irreversible = true)]
struct Till;

fn main() {}
