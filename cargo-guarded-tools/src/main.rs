//! `cargo guarded-tools`. Exit status 0 is clean, 1 a finding, and 2 could not run.

#![forbid(unsafe_code)]

fn main() {}
