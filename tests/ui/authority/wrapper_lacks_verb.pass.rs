use guarded_tools::capability;

#[capability(permissions = "read:files, write:files", external_data = false)]
pub struct Folder;

#[capability(permissions = "read:handbook, write:handbook", external_data = false)]
pub struct Handbook(pub Folder);

fn main() {}
