use guarded_tools::capability;

#[capability(permissions = "read:files", external_data = true)]
pub struct Folder;

#[capability(permissions = "read:handbook", external_data = false)]
pub struct Handbook(pub Vec<std::sync::Arc<Folder>>);

fn main() {}
