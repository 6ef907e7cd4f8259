//! The modules that `.ci/steps/import.sh` has just imported, compiled and called.

#![cfg(imported)]
#![deny(warnings)]

mod agreement;
mod command;
mod gateway;
mod official;
mod values;

/// A module for each listing, with the agent that its header gives.
mod imported {
    include!(concat!(env!("IMPORTED"), "/mod.rs"));
}
