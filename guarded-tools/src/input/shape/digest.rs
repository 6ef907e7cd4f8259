//! The digest of a shape. An unchanged shape keeps it in every release, so a new rule adds to it
//! only where it is used.

use std::fmt::Display;

use super::{Field, Object, Rules, Shape, TAG};
use crate::digest::Digest;

impl Digest {
    pub(crate) fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Bool => _ = self.add("bool"),
            Shape::Integer { min, max, nonzero } => {
                self.add(if *nonzero { "nonzero" } else { "integer" }).add(min).add(max);
            }
            Shape::Float { single } => _ = self.add("float").add(single),
            Shape::Text => _ = self.add("text"),
            Shape::Parsed(parser) => _ = self.add("parsed").add(parser.name()),
            Shape::Optional(inner) => self.add("optional").shape(inner),
            Shape::List(inner) => self.add("list").shape(inner),
            Shape::Set(inner, _) => self.add("set").shape(inner),
            Shape::Map(inner) => self.add("map").shape(inner),
            Shape::Any => _ = self.add("any"),
            Shape::Null => _ = self.add("null"),
            Shape::Untagged(union) => self.add("untagged").add(union.doc).fields(union.variants),
            Shape::Object(object) => self.add("object").object(object),
            Shape::Newtype(inner) => self.add("newtype").field(inner),
            Shape::Choice(of) | Shape::Tagged(of) => {
                self.used("tag", Some(of.tag).filter(|tag| *tag != TAG));
                self.add("enum").add(of.doc).add(of.variants.len());
                of.variants.iter().for_each(|variant| self.add(variant.name).object(variant));
            }
        }
    }

    fn object(&mut self, object: &Object) {
        self.add(object.doc).list(object.at_least_one).fields(object.fields);
    }

    fn fields(&mut self, fields: &[Field]) {
        self.add(fields.len());
        fields.iter().for_each(|field| self.add(field.name).field(field));
    }

    /// Adds nothing for a rule that is not there.
    fn used(&mut self, key: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.add(key).add(value);
        }
    }

    fn field(&mut self, field: &Field) {
        let Rules {
            trim,
            min_len,
            max_len,
            pattern,
            min,
            max,
            text_bounds,
            texts: _,
            numbers: _,
            format,
            min_items,
            max_items,
            default,
            check,
            convert,
            destination,
            free,
            open,
        } = field.rules;
        self.add(field.doc).add(trim).add(destination).add(check.is_some());
        self.maybe(*min_len).maybe(*max_len).maybe(*min_items).maybe(*max_items);
        self.maybe(pattern.map(|pattern| pattern().as_str()));
        for bound in [min, max] {
            self.maybe(bound.map(|bound| bound.whole));
            self.maybe(bound.map(|bound| bound.real.to_bits()));
        }
        self.add(default.is_some()).json(&field.rules.recorded_default().unwrap_or_default());
        self.used("min", text_bounds.as_ref().and_then(|bounds| bounds.min));
        self.used("max", text_bounds.as_ref().and_then(|bounds| bounds.max));
        self.used("format", *format);
        self.used("from", convert.map(|_| true));
        self.used("free", free.then_some(true));
        // The reason is for reviewers, like a tool's notes.
        self.used("open", open.map(|_| true));
        field.rules.one_of().iter().for_each(|value| self.add("one_of").json(value));
        self.shape(field.shape);
    }
}
