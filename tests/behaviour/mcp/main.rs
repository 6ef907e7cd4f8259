//! The MCP server, as seen on the wire by a client that shares no code with it.

mod approval;
mod calls;
mod client;
mod fixture;
mod form;
mod http;
mod limits;
mod load;
mod pipe;
mod replicas;
mod runtime;
mod stateless;
mod vanished;
