//! `ThreatModel`: what it says, and how it guards a committed file.

mod changes;
mod contained;
mod files;
mod findings;
mod guards;
mod leaks;
mod length;
mod loosenings;
mod notebook;
mod report;
mod revisions;
mod shop;
mod studio;
mod support;
mod waivers;
mod workbench;
