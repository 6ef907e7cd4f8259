//! Fetching pages from the hosts that a [`Client`] is given.
//!
//! ```
//! use guarded_tools::agent;
//! use guarded_tools_kit::web::{self, Client};
//!
//! #[agent(permissions = "read:web", external_data = true, tools(web::fetch))]
//! struct Researcher(Client);
//!
//! let client = Client::allow(["docs.rs", "*.rust-lang.org"])?.allow_private("wiki.corp:8080")?;
//! let researcher = Researcher(client);
//! # std::io::Result::Ok(())
//! ```
//!
//! The handle's methods take URLs as a model writes them, and their errors are for the model.

mod address;
mod body;
mod charset;
mod handle;
mod hosts;
mod html;
mod location;
mod request;
mod response;
mod tools;

pub use handle::Client;
pub use response::Response;
pub use tools::*;
