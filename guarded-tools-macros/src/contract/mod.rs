//! The impls that make a type an exact input: for `#[input]` types and for a tool's parameters.

mod basics;
mod emit;
mod model;
mod union;

pub use self::basics::{Missing, stand_in};
pub use self::model::{Body, Content, Contract, Object};
