use std::fmt::Debug;

use serde::de::MapAccess;
use serde_json::Value;

use super::{Arg, Gathering};
use crate::input::shape::{Field, Node, Shape, Spelling};

/// [`Arg`], with an error that names the tool or the input type that has the field.
///
/// Expansions also clone and print fields through it, so a wrong type gives this one error only.
#[diagnostic::on_unimplemented(
    message = "`{Owner}` cannot take `{Self}` from a model",
    label = "has no exact contract",
    note = "an argument is a `String`, a `PathBuf`, a number, a `bool` or a type with `#[input]`, \
            or an `Option`, a `Vec`, a `BTreeSet` or a `HashSet` of those; a map needs `String` keys",
    note = "put `#[input]` on a type of your own; for another crate's, write `#[arg(parse)]` if it \
            has `FromStr`, or else `#[arg(from = Mirror)]` with an `#[input]` type that converts to it",
    note = "mark a capability with `#[context]`"
)]
pub trait ArgOf<Owner>: Sized {
    const SHAPE: &'static Shape;

    fn build(node: Node) -> Self;

    fn value<'de, A: MapAccess<'de>>(from: &mut Gathering<A>, of: &'static Field) -> Option<Self>;

    fn written(this: &Self, spelling: Spelling) -> Option<Value>;

    fn copy(this: &Self) -> Self;

    fn debug(this: &Self) -> &dyn Debug;
}

#[diagnostic::do_not_recommend]
impl<T: Arg, Owner> ArgOf<Owner> for T {
    const SHAPE: &'static Shape = <T as Arg>::SHAPE;

    fn build(node: Node) -> Self {
        <T as Arg>::build(node)
    }

    #[inline(always)]
    fn value<'de, A: MapAccess<'de>>(from: &mut Gathering<A>, of: &'static Field) -> Option<Self> {
        from.value(of)
    }

    fn written(this: &Self, spelling: Spelling) -> Option<Value> {
        Arg::written(this, spelling)
    }

    fn copy(this: &Self) -> Self {
        this.clone()
    }

    fn debug(this: &Self) -> &dyn Debug {
        this
    }
}
