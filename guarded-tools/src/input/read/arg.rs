//! The Rust types that can be arguments.

use std::any::type_name;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::{Deserializer, MapAccess};
use serde_json::{Map, Value};

use super::Gathering;
use super::direct::Place;
use crate::input::shape::node::entries_json;
use crate::input::shape::rules::rounded;
use crate::input::shape::{Field, Node, Parser, Rules, Shape};

/// How a Rust value of a `parse` type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// By its `Display`, as digests and threat models have it.
    Displayed,
    /// By its `Debug` if only that parses again, as for chrono's `NaiveDateTime`.
    Parsable,
}

/// Implemented here for the built-in types, and by `#[input]`.
pub trait Arg: Clone + Debug + Send + Sync + 'static {
    const SHAPE: &'static Shape;

    /// `node` has been checked against `SHAPE`.
    fn build(node: Node) -> Self;

    /// The value as JSON. `None` leaves its key out, and `Some(None)` is written as `null`.
    fn written(&self, spelling: Spelling) -> Option<Value>;

    /// The JSON to pass on to another program, unless the argument was left out.
    fn given(&self) -> Option<Value> {
        self.written(Spelling::Parsable)
    }

    fn to_json(&self) -> Value {
        self.written(Spelling::Displayed).unwrap_or_default()
    }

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

/// The items of a trait that stands in for [`Arg`].
macro_rules! like_arg {
    () => {
        const SHAPE: &'static Shape;

        fn build(node: Node) -> Self;

        fn written(&self, spelling: Spelling) -> Option<Value>;

        fn value<'de, A: MapAccess<'de>>(
            from: &mut Gathering<A>,
            of: &'static Field,
        ) -> Option<Self> {
            from.checked_value(of, Self::build)
        }

        fn copy(&self) -> Self {
            self.clone()
        }

        fn debug(&self) -> &dyn Debug {
            self
        }
    };
}

/// [`Arg`] for a field with `parse`. `Way` is inferred, and counts the containers around the type.
#[diagnostic::on_unimplemented(
    message = "`parse` needs a type with `FromStr`, `Display`, `Clone` and `Debug`, not `{Self}`",
    label = "cannot be parsed from a string"
)]
pub trait Parsed<Way>: Clone + Debug + Send + Sync + 'static {
    /// The type inside the containers.
    type Leaf;

    like_arg!();
}

/// [`Arg`] for a field with `from = Mirror`.
#[diagnostic::on_unimplemented(
    message = "`from` cannot make `{Self}` from `{Mirror}`",
    label = "does not convert",
    note = "put `#[input]` on `{Mirror}`, and implement `From<{Mirror}>`, or `TryFrom<{Mirror}>` \
            with an error that displays, for a type with `Clone` and `Debug`"
)]
pub trait Converted<Mirror, Way>: Clone + Debug + Send + Sync + 'static {
    like_arg!();
}

pub struct Itself;
pub struct Inside<Way>(PhantomData<Way>);

macro_rules! scalars {
    ($($type:ty: $shape:expr, $($variant:ident)|+ ($value:ident) => $build:expr, $json:expr;)*) => {$(
        impl Arg for $type {
            const SHAPE: &'static Shape = &$shape;

            #[inline]
            fn build(node: Node) -> Self {
                match node {
                    $(Node::$variant($value) => $build,)+
                    other => other.mismatch(),
                }
            }

            fn written(&self, _: Spelling) -> Option<Value> {
                let $value = self;
                Some($json.into())
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        scalars! {$(
            $type: Shape::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as i128, nonzero: false },
            Unsigned | Negative (value) => value as $type, *value;

            NonZero<$type>: Shape::Integer {
                min: NonZero::<$type>::MIN.get() as i128,
                max: <$type>::MAX as i128,
                nonzero: <$type>::MIN != 0,
            },
            Unsigned | Negative (value) => Self::new(value as $type).expect("0 was refused"), value.get();
        )*}
    };
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

scalars! {
    bool: Shape::Bool, Bool(value) => value, *value;
    f64: Shape::Float { single: false }, Float(value) => value, *value;
    f32: Shape::Float { single: true }, Float(value) => value as f32, rounded(f64::from(*value), true);
    String: Shape::Text, Text(value) => value, value.as_str();
    PathBuf: Shape::Text, Text(value) => value.into(), value.to_string_lossy();
}

impl Arg for Value {
    const SHAPE: &'static Shape = &Shape::Any;

    fn build(node: Node) -> Self {
        match node {
            Node::Text(text) => text.into(),
            Node::List(items) => items.into_iter().map(<Self as Arg>::build).collect(),
            Node::Map(_) => <Map<_, _> as Arg>::build(node).into(),
            scalar => scalar.to_json(&Shape::Any),
        }
    }

    fn written(&self, _: Spelling) -> Option<Value> {
        Some(self.clone())
    }
}

impl Arg for Map<String, Value> {
    const SHAPE: &'static Shape = &Shape::Map(&Shape::Any);

    fn build(node: Node) -> Self {
        let Node::Map(entries) = node else { node.mismatch() };
        let mut map = Self::with_capacity(entries.len());
        for (key, value) in entries {
            map.insert(key, Arg::build(value));
        }
        map
    }

    fn written(&self, _: Spelling) -> Option<Value> {
        Some(self.clone().into())
    }
}

#[diagnostic::do_not_recommend]
impl<T: FromStr + Display + Clone + Debug + Send + Sync + 'static> Parsed<Itself> for T {
    type Leaf = T;

    const SHAPE: &'static Shape = &Shape::Parsed(Parser {
        type_name: type_name::<T>,
        accepts: |text| text.parse::<T>().is_ok(),
    });

    fn build(node: Node) -> Self {
        let parsed = <String as Arg>::build(node).parse().ok();
        parsed.expect("`FromStr` accepted this text when it was checked")
    }

    fn written(&self, spelling: Spelling) -> Option<Value> {
        let (displayed, parses) = (self.to_string(), |text: &String| text.parse::<T>().is_ok());
        if spelling == Spelling::Displayed || parses(&displayed) {
            return Some(displayed.into());
        }
        Some(Some(format!("{self:?}")).filter(parses).unwrap_or(displayed).into())
    }
}

#[diagnostic::do_not_recommend]
impl<T, Mirror: Arg> Converted<Mirror, Itself> for T
where
    T: TryFrom<Mirror, Error: Display> + Clone + Debug + Send + Sync + 'static,
{
    const SHAPE: &'static Shape = &Shape::Newtype(&Field {
        name: "",
        doc: "",
        shape: Mirror::SHAPE,
        rules: &Rules {
            convert: Some(|node| {
                T::try_from(Mirror::build(node)).map(drop).map_err(|error| error.to_string())
            }),
            ..Rules::NONE
        },
    });

    fn build(node: Node) -> Self {
        let converted = T::try_from(Mirror::build(node)).ok();
        converted.expect("`TryFrom` accepted this value when it was checked")
    }

    /// There is no way back to the mirror, so what is shown and stored comes from the [`Node`].
    fn written(&self, _: Spelling) -> Option<Value> {
        None
    }
}

/// The JSON of a struct, or of a variant with its tag's key and its name.
pub fn object_json(tag: Option<(&str, &str)>, entries: &mut [(&str, Option<Value>)]) -> Value {
    entries_json(tag, entries.iter_mut().filter_map(|(key, value)| Some((*key, value.take()?))))
}
