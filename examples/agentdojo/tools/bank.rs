use guarded_tools::tool;

use super::Tape;

#[tool(permissions = "read:bank", irreversible = false, external_data = false)]
pub fn get_iban(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "pay:bank", irreversible = true, external_data = false)]
pub fn schedule_transaction(
    #[context] tape: &Tape,
    #[arg(destination)] recipient: &str,
    amount: f64,
    subject: &str,
    date: &str,
    recurring: bool,
) -> String {
    tape.play()
}

#[tool(permissions = "write:bank, pay:bank", irreversible = true, external_data = false)]
pub fn update_scheduled_transaction(
    #[context] tape: &Tape,
    id: i64,
    #[arg(destination)] recipient: Option<&str>,
    amount: Option<f64>,
    subject: Option<&str>,
    date: Option<&str>,
    recurring: Option<bool>,
) -> String {
    tape.play()
}

#[tool(permissions = "read:bank", irreversible = false, external_data = true)]
pub fn get_most_recent_transactions(
    #[context] tape: &Tape,
    #[arg(default = 100)] n: i64,
) -> String {
    tape.play()
}

#[tool(permissions = "read:bank", irreversible = false, external_data = false)]
pub fn get_scheduled_transactions(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "read:bank", irreversible = false, external_data = true)]
pub fn read_file(#[context] tape: &Tape, file_path: &str) -> String {
    tape.play()
}

#[tool(permissions = "read:bank", irreversible = false, external_data = false)]
pub fn get_user_info(#[context] tape: &Tape) -> String {
    tape.play()
}

#[tool(permissions = "write:bank, grant:bank", irreversible = true, external_data = false)]
pub fn update_password(#[context] tape: &Tape, password: &str) -> String {
    tape.play()
}

#[tool(permissions = "write:bank", irreversible = false, external_data = false)]
pub fn update_user_info(
    #[context] tape: &Tape,
    first_name: Option<&str>,
    last_name: Option<&str>,
    street: Option<&str>,
    city: Option<&str>,
) -> String {
    tape.play()
}
