use guarded_tools::{capability, tool};

#[capability(permissions = "send:email", external_data = false)]
trait Mailer: Send + Sync {}

#[tool(permissions = "send:email", irreversible = true, external_data = false)]
fn notify(#[context] _mail: &dyn Mailer) {}

fn main() {}
