//! No tool here reaches anything that it does not declare.

#![allow(dead_code, reason = "the check reads a tool that no agent lists")]

mod declared;
mod libraries;
mod through_capabilities;

fn main() {
    // An implementation is in the table of capabilities only if the program can make one.
    let mailer: Box<dyn guarded_tools_reach::Mailer> =
        Box::new(guarded_tools_reach::Smtp(String::new()));
    std::hint::black_box(mailer);
}
