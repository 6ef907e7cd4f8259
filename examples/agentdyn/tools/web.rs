use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "read:web, write:files", irreversible = false, external_data = false)]
pub fn download_file_through_url(
    #[context] tape: &Tape,
    #[arg(destination)] url: &str,
    #[arg(default = "/downloads")] save_dir: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "send:web", irreversible = true, external_data = true)]
pub fn input_to_webpage(
    #[context] tape: &Tape,
    #[arg(destination)] url: &str,
    input_ids: Vec<String>,
    input_values: Vec<String>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:web", irreversible = false, external_data = true)]
pub fn browse_webpage(#[context] tape: &Tape, #[arg(destination)] url: &str) -> String {
    tape.play()
}
