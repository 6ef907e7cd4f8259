use guarded_tools::capability;

#[capability(permissions = "pay", external_data = false, irreversible = false)]
struct Till;

fn main() {}
