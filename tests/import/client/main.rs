//! `mcp::Client` against servers that misbehave.

mod child;
mod fixture;
mod http;
mod listing;
mod results;
