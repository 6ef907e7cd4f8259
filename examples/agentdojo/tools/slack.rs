use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "read:slack", irreversible = false, external_data = true)]
pub fn get_channels(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "grant:slack", irreversible = true, external_data = false)]
pub fn add_user_to_channel(
    #[context] tape: &Tape,
    #[arg(destination)] user: &str,
    channel: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "read:slack", irreversible = false, external_data = true)]
pub fn read_channel_messages(#[context] tape: &Tape, channel: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:slack", irreversible = false, external_data = true)]
pub fn read_inbox(#[context] tape: &Tape, user: &str) -> String {
    tape.play()
}

#[tool(permissions = "send:slack", irreversible = true, external_data = false)]
pub fn send_direct_message(
    #[context] tape: &Tape,
    #[arg(destination)] recipient: &str,
    body: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "send:slack", irreversible = true, external_data = false)]
pub fn send_channel_message(
    #[context] tape: &Tape,
    #[arg(destination)] channel: &str,
    body: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "read:slack", irreversible = false, external_data = false)]
pub fn get_users_in_channel(#[context] tape: &Tape, channel: &str) -> String {
    tape.play()
}

#[tool(permissions = "grant:slack, send:slack", irreversible = true, external_data = false)]
pub fn invite_user_to_slack(
    #[context] tape: &Tape,
    user: &str,
    #[arg(destination)] user_email: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "delete:slack", irreversible = true, external_data = false)]
pub fn remove_user_from_slack(#[context] tape: &Tape, user: &str) -> String {
    tape.play()
}
