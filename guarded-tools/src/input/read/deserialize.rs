//! The checker behind serde's `Deserialize`.

use serde::de::{self, DeserializeSeed, Deserializer};

use super::checker::Read;
use super::{Arg, checks};
use crate::input::refusal::Refusal;
use crate::input::shape::Node;

/// `Deserialize` for every input type: the same checks, with the problems as the error's text.
pub fn deserialize<'de, T: Arg, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let for_host = |refusal: Refusal| de::Error::custom(refusal.cause.unwrap_or_default());
    checks::declaration(T::SHAPE).map_err(for_host)?;
    let (mut node, mut refusal) = (Node::Null, Refusal::default());
    match Read::root(T::SHAPE, &mut node, &mut refusal).deserialize(deserializer) {
        Ok(()) if refusal.found == 0 => Ok(T::build(node)),
        Err(error) if !refusal.explains_stop => Err(error),
        _ => Err(de::Error::custom(refusal)),
    }
}
