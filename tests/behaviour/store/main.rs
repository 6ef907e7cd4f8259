//! Stores and the stored record. How a session uses any store is tested in `session/stored.rs`.

mod fixture;
mod lifetime;
mod memory;
mod messages;
mod record;
mod suite;
