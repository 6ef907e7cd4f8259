//! Every connection goes to a mock server of these tests, and no name reaches the system's resolver.

mod content;
mod hosts;
mod html;
mod limits;
mod server;
mod session;
mod tls;
