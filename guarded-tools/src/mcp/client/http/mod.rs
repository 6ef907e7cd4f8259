//! A server that is reached over Streamable HTTP.

mod endpoint;
mod events;
mod exchange;
mod status;

pub(super) use self::endpoint::Endpoint;
