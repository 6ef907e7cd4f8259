//! Strict input: one description of each argument, and everything that is derived from it.

mod read;
mod refusal;
mod schema;
mod shape;
#[cfg(test)]
mod tests;

pub use read::{
    Arg, ArgOf, Converted, Gathering, Parsed, Reaches, Spelling, Widens, deserialize, direct,
    object_json,
};
pub(crate) use read::{check, relax};
pub(crate) use refusal::{Problem, Refusal};
pub(crate) use schema::Dialect;
pub use schema::schema;
pub(crate) use shape::{
    Argument, ArgumentKind, arguments, destinations, remove_computed, values_at,
};
pub use shape::{
    Bound, Checked, Comparable, Fallback, Field, Node, Object, Pattern, Rules, Shape, TAG,
    TextBounds, Union, Variants, fit,
};
