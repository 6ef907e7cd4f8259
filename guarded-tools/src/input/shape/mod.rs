//! What an input is: its shape and rules as data, and the values that have passed them.

mod computed;
mod destination;
mod digest;
pub mod fit;
pub(super) mod format;
mod lookup;
pub(super) mod model;
pub(super) mod node;
mod pattern;
pub(super) mod rules;
pub(super) mod scalar;
pub(super) mod union;

pub(crate) use computed::remove_computed;
pub(crate) use destination::destinations;
pub(crate) use lookup::{Argument, ArgumentKind, arguments, values_at};
pub use model::{Field, Object, Parser, Shape, TAG, Variants};
pub use node::Node;
pub use pattern::Pattern;
pub use rules::{Bound, Checked, Comparable, Fallback, Rules, TextBounds};
pub use union::Union;
