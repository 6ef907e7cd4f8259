//! The checker: one pass over the JSON, as a serde visitor that a [`Shape`] steers.
//!
//! A problem does not stop the pass, so that the model hears of all of them at once. Only text that
//! cannot be read on does: bad syntax, deep nesting, a number too large for an `f64`.

use std::convert::Infallible;
use std::{fmt, ptr};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::checks;
use super::raw::{Capture, Entries, NUMBER_OUT_OF_RANGE, Opened};
use crate::Reason;
use crate::input::refusal::allowed;
use crate::input::refusal::hint::{self, Got};
use crate::input::refusal::problem::{Path, Refusal};
use crate::input::shape::json_type::JsonType;
use crate::input::shape::scalar::Scalar;
use crate::input::shape::{Field, Node, Rules, Shape};

/// Checks a model's arguments. It calls users' `check`, `parse` and `default` code.
pub(crate) fn check(shape: &'static Shape, text: &str) -> Result<Node, Refusal> {
    checks::declaration(shape)?;
    let text = if text.trim_ascii_start().is_empty() { "{}" } else { text };
    let mut json = serde_json::Deserializer::from_str(text);
    let (mut node, mut refusal) = (Node::Null, Refusal::default());
    let read = Read::root(shape, &mut node, &mut refusal).deserialize(&mut json);
    match read.and_then(|()| json.end()) {
        Ok(()) if refusal.found == 0 => Ok(node),
        Err(error) if !refusal.explains_stop => Err(invalid_json(text, &error)),
        _ => Err(refusal),
    }
}

#[cold]
fn invalid_json(text: &str, error: &serde_json::Error) -> Refusal {
    let mut refusal = Refusal::default();
    // Of serde_json's errors, only those about data quote the input.
    let cause = if error.is_data() { String::new() } else { format!("; syntax error: {error}") };
    let allowed = || format!("one complete JSON object, with nothing after it{cause}");
    let hint = || hint::syntax(text, error).to_owned();
    refusal.add_with_hint(&Path::Root, Reason::InvalidJson, || (allowed(), hint()));
    refusal
}

/// Reads one value.
pub(crate) struct Read<'a> {
    /// Where the value goes, since returning it through serde's layers would copy it at each.
    /// After a problem it holds a placeholder.
    pub node: &'a mut Node,
    pub shape: &'static Shape,
    pub rules: &'static Rules,
    /// The field, if this is its whole value and not an item in it.
    pub field: Option<&'static Field>,
    pub nullable: bool,
    /// Whether `rules` reach this value through a list, a set or a map.
    pub is_item: bool,
    pub path: &'a Path<'a>,
    /// The number of arrays and objects around the value.
    pub depth: u8,
    pub refusal: &'a mut Refusal,
}

impl<'a> Read<'a> {
    pub fn root(shape: &'static Shape, node: &'a mut Node, refusal: &'a mut Refusal) -> Self {
        let (rules, path, field) = (&Rules::NONE, &Path::Root, None);
        Self { node, shape, rules, field, nullable: false, is_item: false, path, depth: 0, refusal }
    }

    /// A reader for a part of this value, with no rules yet.
    pub fn part<'b>(
        &'b mut self,
        shape: &'static Shape,
        node: &'b mut Node,
        path: &'b Path<'b>,
        depth: u8,
    ) -> Read<'b> {
        Read { path, depth, ..Read::root(shape, node, self.refusal) }
    }

    /// The item rules are spent on the outermost collection, so one within it has none.
    pub fn own_rules(&self) -> &'static Rules {
        match self.shape {
            Shape::Any => &Rules::NONE,
            shape if self.is_item && shape.item().is_some() => &Rules::NONE,
            _ => self.rules,
        }
    }

    /// Goes inside any `Option`s and newtypes, which leave no mark in the JSON.
    pub fn unwrap(&mut self) {
        loop {
            match self.shape {
                Shape::Optional(inner) => (self.shape, self.nullable) = (inner, true),
                Shape::Newtype(inner) => {
                    (self.shape, self.rules, self.is_item) = (inner.shape, inner.rules, false);
                }
                _ => return,
            }
        }
    }

    /// A reader for what is of no use here. It still finds bad syntax and deep nesting.
    pub fn skip(&mut self, depth: u8) -> Capture<'_> {
        Capture { keep: false, depth, path: self.path, refusal: self.refusal }
    }

    #[cold]
    pub fn refuse(&mut self, reason: Reason, got: Got) {
        let Self { shape, field, .. } = *self;
        let (rules, all_rules) = (self.own_rules(), self.rules);
        self.refusal.add_with_hint(self.path, reason, || {
            (allowed::value(shape, rules), hint::words(reason, got, shape, all_rules, field))
        });
        *self.node = Node::Null;
    }

    /// serde_json calls `1e999` bad syntax. To a model it is a value out of range.
    #[cold]
    fn explain(&mut self, error: &dyn fmt::Display) {
        if !self.refusal.explains_stop && error.to_string().starts_with(NUMBER_OUT_OF_RANGE) {
            self.refusal.explains_stop = true;
            self.refuse(Reason::InvalidValue, Got::Scalar(Scalar::Real(f64::MAX)));
        }
    }

    fn scalar(&mut self, value: Scalar) {
        if self.nullable && matches!(value, Scalar::Null) {
            *self.node = Node::Null;
        } else if let Some(variant) = self.variant_for(value.json_type()) {
            let Ok(()) = self.variant::<Infallible>(variant, |read| {
                read.scalar(value);
                Ok(())
            });
        } else {
            match value.judge(self.shape, self.rules) {
                Ok(node) => *self.node = node,
                Err(reason) => self.refuse(reason, Got::Scalar(value)),
            }
        }
    }

    fn null(&mut self) {
        match (self.field, self.shape) {
            (Some(field), _) if field.shape.clears() => *self.node = Node::ExplicitNull,
            (Some(field), _) => {
                self.nullable = !field.is_required() && !field.shape.keeps_null();
                self.scalar(Scalar::Null);
            }
            // Models send `null` for no arguments.
            (None, Shape::Object(object)) if self.depth == 0 && !self.nullable => {
                self.empty_object(object);
            }
            (None, _) => self.scalar(Scalar::Null),
        }
    }

    pub fn entries<'de, A: MapAccess<'de>>(
        &mut self,
        entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        match self.shape {
            Shape::Object(object) => self.object(object, None, entries),
            Shape::Tagged(tagged) => self.tagged(tagged, entries),
            Shape::Untagged(union) if self.shape.takes(JsonType::Object) => {
                self.untagged(union, entries)
            }
            Shape::Map(item) => self.map(item, entries),
            Shape::Any => self.map(&Shape::Any, entries),
            _ => {
                self.skip(self.depth).entries(entries)?;
                self.refuse(Reason::WrongType, Got::Object);
                Ok(())
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Read<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let (declared, found) = (self.shape, self.refusal.found);
        self.unwrap();
        deserializer.deserialize_any(&mut *self).inspect_err(|error| self.explain(error))?;
        // An absent field is checked when its object fills it in.
        let is_gap = self.field.is_some() && self.node.is_absent();
        if !ptr::eq(declared, self.shape) && self.refusal.found == found && !is_gap {
            checks::within(declared, self.node, self.path, self.refusal);
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Read<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&allowed::value(self.shape, self.rules))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.null();
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(Scalar::Bool(value));
        Ok(())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.scalar(Scalar::Integer(value.into()));
        Ok(())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.scalar(Scalar::Integer(value.into()));
        Ok(())
    }

    // A `Value` gives these two under `arbitrary_precision`, where text gives an `f64`.
    fn visit_u128<E: de::Error>(self, value: u128) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.scalar(Scalar::Real(value));
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.scalar(Scalar::Text(value));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<(), A::Error> {
        if let Some(variant) = self.variant_for(JsonType::Array) {
            return self.variant(variant, |read| read.visit_seq(seq));
        }
        match self.shape {
            Shape::List(item) | Shape::Set(item, _) => self.list(item, seq),
            Shape::Any => self.list(&Shape::Any, seq),
            _ => {
                self.skip(self.depth).visit_seq(seq)?;
                self.refuse(Reason::WrongType, Got::Array);
                Ok(())
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        match self.skip(self.depth).open(map)? {
            Opened::Number(value) => self.visit_f64(value),
            Opened::Object(entries) => self.entries(entries),
        }
    }
}
