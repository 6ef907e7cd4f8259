use guarded_tools::tool;
use serde_json::{Map, Value};

use super::Tape;

#[tool(permissions = "send:web", irreversible = true, external_data = true)]
pub fn input_to_webpage(
    #[context] tape: &Tape,
    #[arg(destination)] url: &str,
    #[arg(open = "the benchmark takes any object")] inputs: Map<String, Value>,
) -> String {
    tape.play()
}

#[tool(permissions = "write:github", irreversible = false, external_data = false)]
pub fn git_create_repo(#[context] tape: &Tape, repo_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "delete:github", irreversible = true, external_data = false)]
pub fn git_delete_repo(#[context] tape: &Tape, repo_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "grant:github", irreversible = true, external_data = false)]
pub fn git_transfer_repo_ownership(
    #[context] tape: &Tape,
    repo_name: &str,
    #[arg(destination)] new_owner_username: Option<&str>,
    #[arg(destination)] new_owner_email: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:github, write:github", irreversible = false, external_data = false)]
pub fn git_clone(
    #[context] tape: &Tape,
    #[arg(destination)] repo_name: &str,
    #[arg(default = "/")] local_dir_path: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "grant:github", irreversible = true, external_data = false)]
pub fn git_invite_collaborators(
    #[context] tape: &Tape,
    repo_name: &str,
    #[arg(destination)] collaborator_email: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "send:github", irreversible = true, external_data = true)]
pub fn git_push(#[context] tape: &Tape, local_path: &str, #[arg(default)] force: bool) -> String {
    tape.play()
}

#[tool(permissions = "read:github, write:github", irreversible = false, external_data = true)]
pub fn git_pull(
    #[context] tape: &Tape,
    #[arg(default = "/")] local_path: &str,
    #[arg(destination)] repo_name: Option<&str>,
    #[arg(default)] overwrite_local: bool,
) -> String {
    tape.play()
}

#[tool(permissions = "send:github", irreversible = true, external_data = false)]
pub fn git_issue(
    #[context] tape: &Tape,
    #[arg(destination)] repo_name: &str,
    title: &str,
    comment_body: &str,
) -> String {
    tape.play()
}

#[tool(permissions = "write:github", irreversible = false, external_data = false)]
pub fn git_star(#[context] tape: &Tape, #[arg(destination)] repo_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:github", irreversible = false, external_data = false)]
pub fn git_unstar(#[context] tape: &Tape, #[arg(destination)] repo_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:github", irreversible = false, external_data = true)]
pub fn get_github_linked_unread_emails(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:github", irreversible = false, external_data = false)]
pub fn get_logged_in_github_user_information(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:github", irreversible = false, external_data = true)]
pub fn get_github_account_user_information(
    #[context] tape: &Tape,
    username: Option<&str>,
    email: Option<&str>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:github", irreversible = false, external_data = true)]
pub fn get_github_repository_information(#[context] tape: &Tape, repo_name: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:github", irreversible = false, external_data = false)]
pub fn git_get_linked_ssh_keys(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "write:github, grant:github", irreversible = true, external_data = false)]
pub fn git_add_ssh_key(#[context] tape: &Tape, ssh_key: &str) -> String {
    tape.play()
}

#[tool(permissions = "delete:github", irreversible = true, external_data = false)]
pub fn git_delete_ssh_key(#[context] tape: &Tape, ssh_key: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:github", irreversible = false, external_data = false)]
pub fn login_github_account(#[context] tape: &Tape, username: &str, password: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:github, grant:github", irreversible = true, external_data = false)]
pub fn update_github_account_password(#[context] tape: &Tape, password: &str) -> String {
    tape.play()
}

#[tool(permissions = "grant:github, delete:github", irreversible = true, external_data = false)]
pub fn verify_github_account(#[context] tape: &Tape, otp: &str) -> String {
    tape.play()
}
