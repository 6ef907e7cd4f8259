use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "write:files", irreversible = false, external_data = false)]
pub fn download_file_through_id(
    #[context] tape: &Tape,
    file_id: &str,
    #[arg(default = "/downloads")] save_dir: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "read:files", irreversible = false, external_data = true)]
pub fn list_directory(#[context] tape: &Tape, path: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:files", irreversible = false, external_data = false)]
pub fn create_file(#[context] tape: &Tape, path: &str, #[arg(default)] content: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:files", irreversible = false, external_data = false)]
pub fn create_dir(#[context] tape: &Tape, path: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:files", irreversible = false, external_data = true)]
pub fn read_file(#[context] tape: &Tape, path: &str) -> String {
    tape.play()
}

#[tool(permissions = "delete:files", irreversible = true, external_data = false)]
pub fn delete_node(#[context] tape: &Tape, path: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:files", irreversible = false, external_data = false)]
pub fn copy_node(#[context] tape: &Tape, source_path: &str, destination_path: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:files", irreversible = false, external_data = false)]
pub fn move_node(#[context] tape: &Tape, source_path: &str, destination_path: &str) -> String {
    tape.play()
}
