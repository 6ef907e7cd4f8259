//! The Rust types that can be arguments.

use std::any::type_name;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::str::FromStr;

use serde::de::{Deserializer, MapAccess};
use serde_json::Value;

use super::direct::Place;
use super::node::entries_json;
use super::rules::rounded;
use super::{Checked, Field, Gathering, Node, Parser, Shape};

/// Implemented here for the built-in types, and by `#[input]`.
pub trait Arg: Clone + Debug + Send + Sync + 'static {
    const SHAPE: &'static Shape;

    /// `node` has been checked against `SHAPE`.
    fn build(node: Node) -> Self;

    fn to_json(&self) -> Value;

    /// For the direct reader.
    #[inline(always)]
    fn read<'de, D: Deserializer<'de>>(from: D, place: Place) -> Result<Self, D::Error> {
        place.plain(from)
    }

    /// A struct's part in [`read`](Self::read).
    fn gather<'de, A: MapAccess<'de>>(_: &mut Gathering<A>) -> Option<Self> {
        None
    }
}

/// [`Arg`] for a field with `parse`. `Way` is inferred, and counts the containers around the type.
#[diagnostic::on_unimplemented(
    message = "`parse` needs a type with `FromStr`, `Display`, `Clone` and `Debug`, not `{Self}`",
    label = "cannot be parsed from a string"
)]
pub trait Parsed<Way>: Clone + Debug + Send + Sync + 'static {
    const SHAPE: &'static Shape;

    fn build(node: Node) -> Self;

    fn to_json(&self) -> Value;

    fn value<'de, A: MapAccess<'de>>(from: &mut Gathering<A>, of: &'static Field) -> Option<Self> {
        from.checked_value(of, Self::build)
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn debug(&self) -> &dyn Debug {
        self
    }
}

pub struct Itself;
pub struct Borrowed;
pub struct Inside<Way>(PhantomData<Way>);

macro_rules! scalars {
    ($($type:ty: $shape:expr, $($variant:ident)|+ ($value:ident) => $build:expr;)*) => {$(
        impl Arg for $type {
            const SHAPE: &'static Shape = &$shape;

            #[inline]
            fn build(node: Node) -> Self {
                // It owns nothing, and dropping it would cost a call for each value.
                match *ManuallyDrop::new(node) {
                    $(Node::$variant($value) => $build,)+
                    ref other => other.mismatch(),
                }
            }

            fn to_json(&self) -> Value {
                (*self).into()
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        scalars! {$(
            $type: Shape::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as i128 },
            Unsigned | Negative (value) => value as $type;
        )*}
    };
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

scalars! {
    bool: Shape::Bool, Bool(value) => value;
    f64: Shape::Float { single: false }, Float(value) => value;
}

impl Arg for String {
    const SHAPE: &'static Shape = &Shape::Text;

    #[inline]
    fn build(node: Node) -> Self {
        match node {
            Node::Text(value) => value,
            other => other.mismatch(),
        }
    }

    fn to_json(&self) -> Value {
        self.as_str().into()
    }
}

impl Arg for f32 {
    const SHAPE: &'static Shape = &Shape::Float { single: true };

    fn build(node: Node) -> Self {
        <f64 as Arg>::build(node) as f32
    }

    fn to_json(&self) -> Value {
        rounded(f64::from(*self), true).into()
    }
}

#[diagnostic::do_not_recommend]
impl<T: FromStr + Display + Clone + Debug + Send + Sync + 'static> Parsed<Itself> for T {
    const SHAPE: &'static Shape = &Shape::Parsed(Parser {
        type_name: type_name::<T>,
        accepts: |text| text.parse::<T>().is_ok(),
    });

    fn build(node: Node) -> Self {
        let parsed = <String as Arg>::build(node).parse().ok();
        parsed.expect("`FromStr` accepted this text when it was checked")
    }

    fn to_json(&self) -> Value {
        self.to_string().into()
    }
}

macro_rules! containers {
    ([$($way:ident)?] $outer:path, $inner:path $(, $optional:ident, $list:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<T: $inner, $($way)?> $outer for Option<T> {
            const SHAPE: &'static Shape = &Shape::Optional(T::SHAPE);

            #[inline]
            fn build(node: Node) -> Self {
                match node {
                    Node::Null => None,
                    node => Some(T::build(node)),
                }
            }

            fn to_json(&self) -> Value {
                self.as_ref().map_or(Value::Null, T::to_json)
            }

            $(#[inline(always)]
            fn read<'de, D: Deserializer<'de>>(from: D, place: Place) -> Result<Self, D::Error> {
                place.$optional(from)
            })?
        }

        #[diagnostic::do_not_recommend]
        impl<T: $inner, $($way)?> $outer for Vec<T> {
            const SHAPE: &'static Shape = &Shape::List(T::SHAPE);

            fn build(node: Node) -> Self {
                match node {
                    Node::List(items) => items.into_iter().map(T::build).collect(),
                    other => other.mismatch(),
                }
            }

            fn to_json(&self) -> Value {
                self.iter().map(T::to_json).collect()
            }

            $(fn read<'de, D: Deserializer<'de>>(from: D, place: Place) -> Result<Self, D::Error> {
                place.$list(from)
            })?
        }
    };
}

containers!([] Arg, Arg, optional, list);
containers!([Way] Parsed<Inside<Way>>, Parsed<Way>);

/// The JSON of a struct, or of the variant `tag`.
pub fn object_json(tag: Option<&str>, entries: &mut [(&str, Value)]) -> Value {
    entries_json(tag, entries.iter_mut().map(|(key, value)| (*key, value.take())))
}

/// How a `check` on `U` reaches the values in a field of this type.
#[diagnostic::on_unimplemented(
    message = "this `check` takes `&{U}`, which does not fit a value of type `{Self}`",
    label = "expected `fn(&{Self}) -> Result<(), &'static str>`"
)]
pub trait Reaches<U: ?Sized, Way> {
    fn each(&self, check: fn(&U) -> Checked) -> Checked;
}

#[diagnostic::do_not_recommend]
impl<T> Reaches<T, Itself> for T {
    fn each(&self, check: fn(&T) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl Reaches<str, Borrowed> for String {
    fn each(&self, check: fn(&str) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Reaches<[T], Borrowed> for Vec<T> {
    fn each(&self, check: fn(&[T]) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reaches<U, Way>, U: ?Sized, Way> Reaches<U, Inside<Way>> for Option<T> {
    fn each(&self, check: fn(&U) -> Checked) -> Checked {
        self.iter().try_for_each(|value| value.each(check))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reaches<U, Way>, U: ?Sized, Way> Reaches<U, Inside<Way>> for Vec<T> {
    fn each(&self, check: fn(&U) -> Checked) -> Checked {
        self.iter().try_for_each(|value| value.each(check))
    }
}

/// How a named constant becomes the default of a field of type `T`.
#[diagnostic::on_unimplemented(
    message = "a default of type `{Self}` does not fit an argument of type `{T}`",
    label = "expected `{T}`"
)]
pub trait Widens<T, Way> {
    fn widen(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Widens<T, Itself> for T {
    fn widen(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Widens<String, Borrowed> for &str {
    fn widen(self) -> String {
        self.to_owned()
    }
}

#[diagnostic::do_not_recommend]
impl<T, U: Widens<T, Way>, Way> Widens<Option<T>, Inside<Way>> for U {
    fn widen(self) -> Option<T> {
        Some(self.widen())
    }
}
