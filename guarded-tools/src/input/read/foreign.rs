//! Other crates' types as arguments, through `parse` or `from`.

use std::any::type_name;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::MapAccess;
use serde_json::Value;

use super::{Arg, Gathering};
use crate::input::shape::{Field, Node, Parser, Rules, Shape, Spelling};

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
