//! Input that has passed every check.

use std::vec;

/// A checked value. It only has meaning beside the `Shape` that it was checked against.
#[derive(Clone, Debug, Default)]
pub enum Node {
    /// `None`.
    #[default]
    Null,
    /// A `null` that is a value: `Some(None)`, or part of any value or of an untagged enum.
    ExplicitNull,
    /// A field whose key has not come yet. None is left once its object has been read.
    Unset,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    /// A variant's position, 0 for a struct, and one value for each of its fields.
    Object(u32, Vec<Node>),
    /// The position of an untagged enum's variant, and its content.
    Variant(u32, Box<Node>),
}

/// The fields of an object, in declaration order.
pub struct Values(vec::IntoIter<Node>);

impl Values {
    #[inline]
    pub fn take(&mut self) -> Node {
        self.0.next().unwrap_or_default()
    }
}

impl Node {
    #[inline]
    pub(crate) fn is_absent(&self) -> bool {
        matches!(self, Self::Null | Self::Unset)
    }

    #[inline]
    pub fn into_object(self) -> (u32, Values) {
        match self {
            Self::Object(variant, values) => (variant, Values(values.into_iter())),
            other => other.mismatch(),
        }
    }

    #[inline]
    pub fn into_variant(self) -> (u32, Self) {
        match self {
            Self::Variant(variant, content) => (variant, *content),
            other => other.mismatch(),
        }
    }

    #[cold]
    pub fn mismatch(&self) -> ! {
        unreachable!("an input is built from the shape that it was checked against")
    }
}
