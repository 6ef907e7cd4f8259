use guarded_tools::capability;

#[capability(permissions = "write:files", external_data = false, irreversible = true)]
pub struct Folder;

#[capability(permissions = "write:handbook", irreversible = true, external_data = false)]
pub struct Handbook(pub Option<Folder>);

fn main() {}
