//! An agent whose effects are lines in a file. Nothing there prevents a duplicate.

use std::fs::File;
use std::io::{self, Write};

use guarded_tools::{CallInfo, agent, capability, tool};

use crate::pause;

#[capability(permissions = "pay, write", external_data = false, irreversible = true)]
pub struct Effects(pub File);

impl Effects {
    fn append(&self, what: &str, call: &CallInfo) -> io::Result<()> {
        append(&self.0, what, call)
    }
}

fn append(mut file: &File, what: &str, call: &CallInfo) -> io::Result<()> {
    // One write in append mode, so that the lines of two processes cannot mix.
    file.write_all(format!("{what} {}\n", call.id()).as_bytes())
}

/// Pay an amount in cents.
#[tool(permissions = "pay, write", irreversible = true, external_data = false)]
fn pay(
    #[context] effects: &Effects,
    #[context] call: &CallInfo,
    amount: u32,
) -> io::Result<String> {
    pause::at("running");
    effects.append("pay", call)?;
    pause::at("paid");
    Ok(format!("paid {amount} cents"))
}

/// Pay an amount in euros.
#[tool(name = "pay", permissions = "pay, write", irreversible = true, external_data = false)]
fn pay_euros(
    #[context] effects: &Effects,
    #[context] call: &CallInfo,
    amount: u32,
) -> io::Result<String> {
    effects.append("pay", call)?;
    Ok(format!("paid {amount} euros"))
}

#[capability(permissions = "write", external_data = false)]
pub struct Notes(pub File);

/// Leave a note. It needs no approval.
#[tool(permissions = "write", irreversible = false, external_data = false)]
fn note(#[context] notes: &Notes, #[context] call: &CallInfo) -> io::Result<()> {
    append(&notes.0, "note", call)
}

#[agent(
    permissions = "pay, write",
    irreversible = true,
    tools(pay, note),
    allow_permits(pay = "the proofs race for one")
)]
pub struct Billing(pub Effects, pub Notes);

/// The same agent after a deploy that changes what `pay` means.
pub mod next {
    use super::{Effects, Notes, agent, note, pay_euros};

    #[agent(permissions = "pay, write", irreversible = true, tools(pay_euros, note))]
    pub struct Billing(pub Effects, pub Notes);
}
