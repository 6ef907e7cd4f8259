//! An agent as an MCP server.

mod body;
mod builder;
mod call;
mod callers;
mod displace;
mod elicit;
mod form;
mod handler;
mod http;
mod isolate;
mod outline;
mod pipe;
mod retry;
mod waiting;

pub use self::body::ResponseBody;
pub use self::callers::{Caller, Server};
pub use self::http::HttpService;
