//! The program in docs/import.md, beside the module that the page's command writes.

#![deny(warnings)]

#[cfg(imported)]
include!(concat!(env!("IMPORTED"), "/manual/src/main.rs"));

#[cfg(not(imported))]
fn main() {
    eprintln!("`.ci/run import` builds and runs this program");
}
