#![allow(unused_variables)]

/// Pay a bill.
#[guarded_tools::tool(permissions = "pay:bank", irreversible = true, external_data = false)]
fn send_money(#[arg(destination)] iban: &str, #[arg(min = 1, max = 500)] euros: u32) {}

#[guarded_tools::agent(permissions = "read:mail", tools(send_money))]
struct Reader;

fn main() {}
