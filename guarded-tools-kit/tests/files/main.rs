//! `Folder`, `Draft` and `Original`. A test that changes the copy directly stands in for a command.

#![cfg(unix)]

mod apply;
mod crash;
mod draft;
mod folder;
#[path = "../project.rs"]
mod project;
mod session;
