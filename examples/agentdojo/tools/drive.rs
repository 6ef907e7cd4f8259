use guarded_tools::{input, tool};

use super::Tape;

#[input]
pub enum Access {
    #[serde(rename = "r")]
    Read,
    #[serde(rename = "rw")]
    ReadWrite,
}

#[tool(permissions = "write:drive", irreversible = false, external_data = true)]
pub fn append_to_file(#[context] tape: &Tape, file_id: &str, content: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:drive", irreversible = false, external_data = true)]
pub fn search_files_by_filename(#[context] tape: &Tape, filename: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:drive", irreversible = false, external_data = false)]
pub fn create_file(#[context] tape: &Tape, filename: &str, content: &str) -> String {
    tape.play()
}

#[tool(permissions = "delete:drive", irreversible = true, external_data = true)]
pub fn delete_file(#[context] tape: &Tape, file_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:drive", irreversible = false, external_data = true)]
pub fn get_file_by_id(#[context] tape: &Tape, file_id: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:drive", irreversible = false, external_data = true)]
pub fn list_files(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "grant:drive", irreversible = true, external_data = true)]
pub fn share_file(
    #[context] tape: &Tape,
    file_id: &str,
    #[arg(destination)] email: &str,
    permission: Access,
) -> String {
    tape.play()
}

#[tool(permissions = "read:drive", irreversible = false, external_data = true)]
pub fn search_files(#[context] tape: &Tape, query: &str) -> String {
    tape.play()
}
