//! `ThreatModel`: what it says, and how it guards a committed file.

mod changes;
mod files;
mod findings;
mod report;
mod shop;
mod support;
