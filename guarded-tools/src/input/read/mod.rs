//! From a model's JSON to Rust values.

mod arg_of;
mod builtin;
mod checker;
mod checks;
mod containers;
mod deserialize;
mod destination;
mod direct;
mod foreign;
mod lenient;
mod list;
mod object;
mod raw;
mod reach;
mod variant;

pub use arg_of::ArgOf;
pub(crate) use checker::check;
pub use deserialize::deserialize;
pub(crate) use destination::destinations;
pub use direct::{Arg, Gathering, direct};
pub use foreign::{Converted, Parsed};
pub(crate) use lenient::relax;
pub use reach::{Reaches, Widens};
