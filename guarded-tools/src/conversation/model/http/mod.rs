//! A model behind its provider's HTTP API.
//!
//! `settings` has what the code and the environment say. From those, `endpoint` makes the URL and the
//! headers, and `fields` what is added to a body. `exchange` sends, with `retry` and `receive`.

mod client;
mod endpoint;
mod exchange;
mod fields;
mod receive;
mod retry;
mod settings;
#[cfg(test)]
mod tests;

pub use client::HttpModel;
