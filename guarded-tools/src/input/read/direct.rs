//! [`Arg`], and the reader that it calls and is called by. That reads valid arguments straight into
//! their types, with no tree of [`Node`]s in between.
//!
//! It judges each value by the checker's own rules, and hands it whatever is not a plain scalar,
//! list or struct. At the first doubt it gives up, and the checker decides and explains.
//!
//! What is always inlined takes a field's rules, which are constants, so only their checks are left.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::BitOr;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::checker::Read;
use super::checks;
use super::object::{Member, fill};
use super::raw::{MAX_DEPTH, WithKey};
use crate::Reason;
use crate::input::refusal::problem::Refusal;
use crate::input::shape::model::Part;
use crate::input::shape::{Field, Node, Rules, Shape, Spelling, scalar};

/// Implemented for the built-in types, and by `#[input]`.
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

/// `None` is no verdict: ask `check`. `wrap` spares the caller a copy.
#[inline]
pub fn direct<T: Arg, U>(text: &str, wrap: impl FnOnce(T) -> U) -> Option<Box<U>> {
    if const { T::SHAPE.has(Part::TextBounds) } && checks::declaration(T::SHAPE).is_err() {
        return None;
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let Ok(value) = T::read(&mut json, Place { rules: &Rules::NONE, depth: 0 }) else {
        return None;
    };
    let boxed = Box::new(wrap(value));
    json.end().is_ok().then_some(boxed)
}

/// What a value's surroundings say about it, as in [`Read`].
#[derive(Clone, Copy)]
pub struct Place {
    rules: &'static Rules,
    depth: u8,
}

impl Place {
    /// Reads a type that is no `Option` or `Vec`.
    #[inline(always)]
    pub(crate) fn plain<'de, T: Arg, D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        let visitor = Plain(self, PhantomData);
        match T::SHAPE {
            Shape::Text | Shape::Choice(_) => from.deserialize_str(visitor),
            Shape::Integer { .. } | Shape::Float { .. } => from.deserialize_f64(visitor),
            Shape::Bool => from.deserialize_bool(visitor),
            Shape::Object(_) => from.deserialize_map(visitor),
            _ => self.by_checker(from),
        }
    }

    #[inline(always)]
    pub(crate) fn optional<'de, T: Arg, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<Option<T>, D::Error> {
        from.deserialize_option(Optional(self, PhantomData))
    }

    pub(crate) fn list<'de, T: Arg, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<Vec<T>, D::Error> {
        match T::SHAPE.present().item() {
            Some(_) => self.by_checker(from),
            None => from.deserialize_seq(List(self, PhantomData)),
        }
    }

    fn by_checker<'de, T: Arg, D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        self.checked(T::SHAPE, |read| read.deserialize(from)).map(T::build)
    }

    /// What stands for an absent `field` of the object that is here.
    fn filled<E: de::Error>(self, field: &'static Field) -> Option<Node> {
        let mut node = Node::Unset;
        let filled = self.checked::<E>(field.shape, |read| {
            fill(read, field, &mut node);
            Ok(())
        });
        filled.ok().map(|_| node)
    }

    /// Has the checker do `work` here.
    fn checked<E: de::Error>(
        self,
        shape: &'static Shape,
        work: impl FnOnce(&mut Read) -> Result<(), E>,
    ) -> Result<Node, E> {
        let Self { rules, depth } = self;
        let (mut node, mut refusal) = (Node::Null, Refusal::default());
        work(&mut Read { rules, depth, ..Read::root(shape, &mut node, &mut refusal) })?;
        if refusal.found == 0 { Ok(node) } else { Err(doubt()) }
    }
}

#[cold]
fn doubt<E: de::Error>() -> E {
    E::custom("")
}

/// A struct while its generated code collects its fields.
pub struct Gathering<A> {
    map: A,
    depth: u8,
    /// The bit of the latest key's field.
    latest: u64,
    /// A bit for each field whose key has come.
    seen: u64,
    /// A bit for each field of which at least one must have a value.
    one_of: u64,
    has_one: bool,
    failed: bool,
}

impl<'de, A: MapAccess<'de>> Gathering<A> {
    /// The position of the next key's field, which `position` finds by its name.
    #[inline(always)]
    pub fn key(&mut self, position: impl FnOnce(&str) -> Option<usize>) -> Option<usize> {
        if self.failed {
            return None;
        }
        match self.map.next_key_seed(WithKey(position)) {
            Ok(Some(Some(at))) if at < u64::BITS as usize && self.seen & (1 << at) == 0 => {
                (self.latest, self.seen) = (1 << at, self.seen | (1 << at));
                return Some(at);
            }
            Ok(None) => self.failed = !self.has_one,
            _ => self.failed = true,
        }
        None
    }

    /// The latest key's value, unless it is `null`.
    #[inline(always)]
    pub(crate) fn value<T: Arg>(&mut self, field: &'static Field) -> Option<T> {
        if field.rules.check.is_some() || const { T::SHAPE.keeps_null() } {
            return self.checked_value(field, T::build);
        }
        let place = self.place(field);
        let value = if const { !T::SHAPE.is_optional() } && field.rules.default.is_none() {
            self.map.next_value_seed(Seed(place, PhantomData)).map(Some)
        } else {
            self.map.next_value_seed(Seed(place, PhantomData))
        };
        self.note(value)
    }

    pub(crate) fn checked_value<T>(
        &mut self,
        field: &'static Field,
        build: fn(Node) -> T,
    ) -> Option<T> {
        let node = self.place(field).checked(field.shape, |read| {
            read.field = Some(field);
            self.map.next_value_seed(Member(read, field))
        });
        self.note(node.map(|node| (!node.is_absent()).then(|| build(node))))
    }

    /// A field's `value`, or else what stands for one that is absent.
    #[inline(always)]
    pub fn finish<T>(
        &mut self,
        value: Option<T>,
        field: &'static Field,
        build: fn(Node) -> T,
    ) -> Option<T> {
        match field.rules {
            _ if self.failed => None,
            _ if value.is_some() => value,
            Rules { default: None, check: None, .. }
                if matches!(field.shape, Shape::Optional(_)) =>
            {
                Some(build(Node::Null))
            }
            _ => {
                Place { rules: field.rules, depth: self.depth }.filled::<A::Error>(field).map(build)
            }
        }
    }

    #[inline(always)]
    fn place(&self, field: &'static Field) -> Place {
        Place { rules: field.rules, depth: self.depth + 1 }
    }

    #[inline(always)]
    fn note<T>(&mut self, value: Result<Option<T>, A::Error>) -> Option<T> {
        self.failed |= value.is_err();
        let value = value.ok()??;
        self.has_one |= self.one_of & self.latest != 0;
        Some(value)
    }
}

struct Seed<T>(Place, PhantomData<T>);

impl<'de, T: Arg> DeserializeSeed<'de> for Seed<T> {
    type Value = T;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        T::read(from, self.0)
    }
}

struct Plain<T>(Place, PhantomData<T>);

#[inline(always)]
fn built<T: Arg, E: de::Error>(verdict: Result<Node, Reason>) -> Result<T, E> {
    verdict.map(T::build).map_err(|_| doubt())
}

impl<'de, T: Arg> Visitor<'de> for Plain<T> {
    type Value = T;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    #[inline]
    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        built(scalar::boolean(value, T::SHAPE))
    }

    #[inline(always)]
    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        built(scalar::integer(value.into(), T::SHAPE, self.0.rules))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        built(scalar::integer(value.into(), T::SHAPE, self.0.rules))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        built(scalar::real(value, T::SHAPE, self.0.rules))
    }

    #[inline(always)]
    fn visit_str<E: de::Error>(self, value: &str) -> Result<T, E> {
        // The shape is a constant here, so no `Node` is left once this is compiled.
        built(match T::SHAPE {
            Shape::Text => scalar::string(value, self.0.rules).map(|text| Node::Text(text.into())),
            Shape::Choice(variants) => scalar::choice(value, variants),
            _ => Err(Reason::WrongType),
        })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let (Shape::Object(object), depth @ ..MAX_DEPTH) = (T::SHAPE, self.0.depth) else {
            return Err(doubt());
        };
        let bits = object.at_least_one.iter().filter_map(|&at| 1_u64.checked_shl(at as u32));
        let (one_of, has_one) = (bits.fold(0, u64::bitor), object.at_least_one.is_empty());
        // The map is borrowed, so that the other fields can stay in registers.
        let map = &mut map;
        let mut fields =
            Gathering { map, depth, latest: 0, seen: 0, one_of, has_one, failed: false };
        T::gather(&mut fields).filter(|_| !fields.failed).ok_or_else(doubt)
    }
}

struct Optional<T>(Place, PhantomData<T>);

impl<'de, T: Arg> Visitor<'de> for Optional<T> {
    type Value = Option<T>;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    fn visit_none<E>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    #[inline(always)]
    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Option<T>, D::Error> {
        T::read(from, self.0).map(Some)
    }
}

struct List<T>(Place, PhantomData<T>);

impl<'de, T: Arg> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Vec<T>, A::Error> {
        let Place { rules, depth: depth @ ..MAX_DEPTH } = self.0 else { return Err(doubt()) };
        let (allowed, place) = (rules.items(), Place { rules, depth: depth + 1 });
        let mut items = Vec::new();
        while items.len() <= *allowed.end()
            && let Some(item) = seq.next_element_seed(Seed(place, PhantomData))?
        {
            items.push(item);
        }
        if allowed.contains(&items.len()) { Ok(items) } else { Err(doubt()) }
    }
}
