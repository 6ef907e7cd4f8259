//! The checker: one pass over the JSON, as a serde visitor that a [`Shape`] steers.
//!
//! A problem does not stop the pass, so that the model hears of all of them at once. Only text that
//! cannot be read on does: bad syntax, deep nesting, a number too large for an `f64`.

use std::{fmt, mem};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::problem::{Path, Refusal};
use super::raw::{Capture, NUMBER_OUT_OF_RANGE, Opened};
use super::{Arg, Field, Node, Rules, Shape, allowed, scalar};
use crate::Reason;

/// Checks a model's arguments. It calls users' `check`, `parse` and `default` code.
pub(crate) fn check(shape: &'static Shape, text: &str) -> Result<Node, Refusal> {
    let text = if text.trim_ascii_start().is_empty() { "{}" } else { text };
    let mut json = serde_json::Deserializer::from_str(text);
    let (mut node, mut refusal) = (Node::Null, Refusal::default());
    let read = Read::root(shape, &mut node, &mut refusal).deserialize(&mut json);
    match read.and_then(|()| json.end()) {
        Ok(()) if refusal.found == 0 => Ok(node),
        Err(error) if !refusal.explains_stop => Err(invalid_json(&error)),
        _ => Err(refusal),
    }
}

#[cold]
fn invalid_json(error: &serde_json::Error) -> Refusal {
    let mut refusal = Refusal::default();
    // Of serde_json's errors, only those about data quote the input.
    let cause = if error.is_data() { String::new() } else { format!("; syntax error: {error}") };
    let allowed = || format!("one complete JSON object, with nothing after it{cause}");
    refusal.add(&Path::Root, Reason::InvalidJson, allowed);
    refusal
}

/// `Deserialize` for every input type: the same checks, with the problems as the error's text.
pub fn deserialize<'de, T: Arg, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let (mut node, mut refusal) = (Node::Null, Refusal::default());
    match Read::root(T::SHAPE, &mut node, &mut refusal).deserialize(deserializer) {
        Ok(()) if refusal.found == 0 => Ok(T::build(node)),
        Err(error) if !refusal.explains_stop => Err(error),
        _ => Err(de::Error::custom(refusal)),
    }
}

/// Reads one value.
pub(super) struct Read<'a> {
    /// Where the value goes, since returning it through serde's layers would copy it at each.
    /// After a problem it holds a placeholder.
    pub node: &'a mut Node,
    pub shape: &'static Shape,
    pub rules: &'static Rules,
    pub nullable: bool,
    /// Whether `rules` reach this value through a list.
    pub in_list: bool,
    pub path: &'a Path<'a>,
    /// The number of arrays and objects around the value.
    pub depth: u8,
    pub refusal: &'a mut Refusal,
}

impl<'a> Read<'a> {
    pub fn root(shape: &'static Shape, node: &'a mut Node, refusal: &'a mut Refusal) -> Self {
        let (rules, path) = (&Rules::NONE, &Path::Root);
        Self { node, shape, rules, nullable: false, in_list: false, path, depth: 0, refusal }
    }

    /// The item rules are spent on the outermost list, so a list within it has none.
    fn own_rules(&self) -> &'static Rules {
        if self.in_list && matches!(self.shape, Shape::List(_)) { &Rules::NONE } else { self.rules }
    }

    /// Reads the value of `field` and runs its `check`.
    #[inline(always)]
    pub fn field<'de, D: Deserializer<'de>>(
        &mut self,
        field: &'static Field,
        deserializer: D,
    ) -> Result<(), D::Error> {
        let found = self.refusal.found;
        (self.shape, self.rules, self.in_list) = (field.shape, field.rules, false);
        self.deserialize(deserializer)?;
        let is_null = || matches!(self.node, Node::Null);
        if field.rules.check.is_some() && self.refusal.found == found && !is_null() {
            run_check(field, self.node, self.path, self.refusal);
        }
        Ok(())
    }

    /// Not inlined, so that the recursion ends here and [`field`](Self::field) can be.
    #[inline(never)]
    fn newtype<'de, D: Deserializer<'de>>(
        &mut self,
        content: &'static Field,
        deserializer: D,
    ) -> Result<(), D::Error> {
        self.field(content, deserializer)
    }

    #[inline]
    pub fn put(&mut self, node: Node) {
        // The placeholder owns nothing, and dropping it would cost a call for each value.
        mem::forget(mem::replace(self.node, node));
    }

    /// A reader for what is of no use here. It still finds bad syntax and deep nesting.
    pub fn skip(&mut self, depth: u8) -> Capture<'_> {
        Capture { keep: false, depth, path: self.path, refusal: self.refusal }
    }

    #[cold]
    pub fn refuse(&mut self, reason: Reason) {
        let rules = self.own_rules();
        self.refusal.add(self.path, reason, || allowed::value(self.shape, rules));
        *self.node = Node::Null;
    }

    #[inline]
    fn settle<E>(&mut self, verdict: Result<Node, Reason>) -> Result<(), E> {
        match verdict {
            Ok(node) => self.put(node),
            Err(reason) => self.refuse(reason),
        }
        Ok(())
    }

    /// serde_json calls `1e999` bad syntax. To a model it is a value out of range.
    #[cold]
    fn explain(&mut self, error: &dyn fmt::Display) {
        if !self.refusal.explains_stop && error.to_string().starts_with(NUMBER_OUT_OF_RANGE) {
            self.refusal.explains_stop = true;
            self.refuse(Reason::InvalidValue);
        }
    }

    fn list<'de, A: SeqAccess<'de>>(
        &mut self,
        shape: &'static Shape,
        mut seq: A,
    ) -> Result<(), A::Error> {
        let (found, depth) = (self.refusal.found, self.depth + 1);
        let allowed = self.own_rules().items();
        let mut items = Vec::new();
        let mut count = 0;
        loop {
            let item = &mut Read {
                node: items.push_mut(Node::Null),
                shape,
                rules: self.rules,
                nullable: false,
                in_list: true,
                path: &Path::Index(self.path, count),
                depth,
                refusal: self.refusal,
            };
            if seq.next_element_seed(item)?.is_none() {
                items.pop();
                break;
            }
            count += 1;
            if count > *allowed.end() || self.refusal.found != found {
                items.pop();
            }
        }
        let fits = allowed.contains(&count);
        self.settle(if fits { Ok(Node::List(items)) } else { Err(Reason::InvalidLength) })
    }
}

pub(super) fn run_check(field: &Field, node: &Node, path: &Path, refusal: &mut Refusal) {
    if let Some(Err(allowed)) = field.rules.check.map(|check| check(node.clone())) {
        refusal.add(path, Reason::InvalidValue, || allowed.to_owned());
    }
}

impl<'de> DeserializeSeed<'de> for &mut Read<'_> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        while let Shape::Optional(inner) = self.shape {
            (self.shape, self.nullable) = (inner, true);
        }
        if let Shape::Newtype(inner) = self.shape {
            return self.newtype(inner, deserializer);
        }
        deserializer.deserialize_any(&mut *self).inspect_err(|error| self.explain(error))
    }
}

impl<'de> Visitor<'de> for &mut Read<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&allowed::value(self.shape, self.rules))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        match self.shape {
            _ if self.nullable => self.put(Node::Null),
            // Models send `null` for no arguments.
            Shape::Object(object) if self.depth == 0 => self.empty_object(object),
            _ => self.refuse(Reason::WrongType),
        }
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.settle(scalar::boolean(value, self.shape))
    }

    #[inline(always)]
    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.settle(scalar::integer(value.into(), self.shape, self.rules))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.settle(scalar::integer(value.into(), self.shape, self.rules))
    }

    // A `Value` gives these two under `arbitrary_precision`, where text gives an `f64`.
    fn visit_u128<E: de::Error>(self, value: u128) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.settle(scalar::real(value, self.shape, self.rules))
    }

    #[inline(always)]
    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.settle(scalar::text(value, self.shape, self.rules))
    }

    #[inline(never)]
    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<(), A::Error> {
        let Shape::List(item) = self.shape else {
            self.skip(self.depth).visit_seq(seq)?;
            return self.settle(Err(Reason::WrongType));
        };
        self.skip(self.depth).enter()?;
        self.list(item, seq)
    }

    #[inline(never)]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        match (self.skip(self.depth).open(map)?, self.shape) {
            (Opened::Number(value), _) => self.visit_f64(value),
            (Opened::Object(entries), Shape::Object(object)) => self.object(object, entries),
            (Opened::Object(entries), Shape::Tagged(tagged)) => self.tagged(tagged, entries),
            (Opened::Object(entries), _) => {
                self.skip(self.depth).entries(entries)?;
                self.settle(Err(Reason::WrongType))
            }
        }
    }
}
