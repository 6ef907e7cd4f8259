//! Strict input: one description of each argument, and everything that is derived from it.

mod allowed;
mod arg;
mod arg_of;
mod computed;
mod dialect;
mod digest;
mod direct;
pub mod fit;
mod lookup;
mod node;
mod object;
mod problem;
mod raw;
mod read;
mod rules;
mod scalar;
mod schema;
mod shape;

pub use arg::{Arg, Parsed, Reaches, Widens, object_json};
pub use arg_of::ArgOf;
pub(crate) use computed::remove_computed;
pub(crate) use dialect::Dialect;
pub use direct::Gathering;
pub(crate) use direct::direct;
pub(crate) use lookup::{Argument, ArgumentKind, arguments, values_at};
pub use node::Node;
pub(crate) use node::destinations;
pub(crate) use problem::{Problem, Refusal};
pub(crate) use read::check;
pub use read::deserialize;
pub use rules::{Bound, Checked, Fallback, Pattern, Rules};
pub use schema::schema;
pub use shape::{Field, Object, Parser, Shape, TAG, Variants};
