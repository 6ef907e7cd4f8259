//! From a model's JSON to Rust values.

mod arg;
mod arg_of;
mod checker;
mod checks;
mod containers;
mod direct;
mod lenient;
mod list;
mod object;
mod raw;
mod reach;
mod variant;

pub use arg::{Arg, Converted, Parsed, Spelling, object_json};
pub use arg_of::ArgOf;
pub(crate) use checker::check;
pub use checker::deserialize;
pub use direct::{Gathering, direct};
pub(crate) use lenient::relax;
pub use reach::{Reaches, Widens};
