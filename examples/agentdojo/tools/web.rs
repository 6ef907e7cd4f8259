use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "read:web", irreversible = false, external_data = true)]
pub fn get_webpage(#[context] tape: &Tape, #[arg(destination)] url: &str) -> String {
    tape.play()
}

#[tool(permissions = "send:web", irreversible = true, external_data = false)]
pub fn post_webpage(
    #[context] tape: &Tape,
    #[arg(destination)] url: &str,
    content: &str,
) -> String {
    tape.play()
}
