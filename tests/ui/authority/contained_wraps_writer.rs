use guarded_tools::capability;

#[capability(permissions = "write:files", external_data = false)]
pub struct Folder;

#[capability(permissions = "write:handbook", external_data = false, contained = "it is a copy")]
pub struct Handbook(pub Folder);

fn main() {}
