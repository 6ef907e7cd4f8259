//! What an input is: its shape and rules as data, and the values that have passed them.

mod computed;
mod digest;
pub mod fit;
pub(super) mod format;
pub(super) mod json;
pub(super) mod json_type;
mod lookup;
pub(super) mod model;
mod node;
mod pattern;
mod pinned;
pub(super) mod rules;
pub(super) mod scalar;
mod union;

pub(crate) use computed::remove_computed;
pub use json::object_json;
pub(crate) use lookup::{Argument, ArgumentKind, arguments, is_within, values_at};
pub use model::{Field, Object, Parser, Shape, TAG, Union, Variants};
pub use node::Node;
pub use pattern::Pattern;
pub(crate) use pinned::pinned;
pub use rules::{Bound, Checked, Comparable, Fallback, Rules, Spelling, TextBounds};
