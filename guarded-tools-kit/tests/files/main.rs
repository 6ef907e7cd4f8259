//! `Folder`, `Draft` and `Original`. A test that changes the copy directly stands in for a command.

#![cfg(unix)]

mod apply;
mod crash;
mod draft;
mod edit;
mod folder;
mod hidden;
#[path = "../project.rs"]
mod project;
mod session;
mod stored;
