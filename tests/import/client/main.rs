//! `mcp::Client` against servers that misbehave.

mod child;
mod defaults;
mod fixture;
mod http;
mod listing;
mod mock;
mod replies;
mod results;
