//! Strict input: one description of each argument, and everything that is derived from it.
//!
//! `shape` is the description. `refusal` words what breaks it, `schema` exports it and `read`
//! holds JSON to it.

mod read;
mod refusal;
mod schema;
mod shape;
#[cfg(test)]
mod tests;

pub use read::{Arg, ArgOf, Converted, Gathering, Parsed, Reaches, Widens, deserialize, direct};
pub(crate) use read::{check, destinations, relax};
pub(crate) use refusal::{Problem, Refusal};
pub(crate) use schema::Dialect;
pub use schema::schema;
pub(crate) use shape::{
    Argument, ArgumentKind, arguments, is_within, pinned, remove_computed, values_at,
};
pub use shape::{
    Bound, Checked, Comparable, Fallback, Field, Node, Object, Pattern, Rules, Shape, Spelling,
    TAG, TextBounds, Union, Variants, fit, object_json,
};
