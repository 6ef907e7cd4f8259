//! A shape as JSON Schema.

mod dialect;
mod export;

pub(crate) use dialect::Dialect;
pub use export::schema;
