//! A server that runs as a child of this process.

mod launcher;
mod pipes;
mod process;

pub(super) use self::launcher::Launcher;
pub(super) use self::process::Process;
