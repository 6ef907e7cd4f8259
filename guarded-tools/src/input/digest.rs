//! The digest of a shape. An unchanged shape keeps it in every release, so a new rule adds to it
//! only where it is used.

use super::{Field, Object, Rules, Shape};
use crate::digest::Digest;

impl Digest {
    pub(crate) fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Bool => _ = self.add("bool"),
            Shape::Integer { min, max } => _ = self.add("integer").add(min).add(max),
            Shape::Float { single } => _ = self.add("float").add(single),
            Shape::Text => _ = self.add("text"),
            Shape::Parsed(parser) => _ = self.add("parsed").add(parser.name()),
            Shape::Optional(inner) => self.add("optional").shape(inner),
            Shape::List(inner) => self.add("list").shape(inner),
            Shape::Object(object) => self.add("object").object(object),
            Shape::Newtype(inner) => self.add("newtype").field(inner),
            Shape::Choice(of) | Shape::Tagged(of) => {
                self.add("enum").add(of.doc).add(of.variants.len());
                of.variants.iter().for_each(|variant| self.add(variant.name).object(variant));
            }
        }
    }

    fn object(&mut self, object: &Object) {
        self.add(object.doc).list(object.at_least_one).add(object.fields.len());
        object.fields.iter().for_each(|field| self.add(field.name).field(field));
    }

    fn field(&mut self, field: &Field) {
        let Rules {
            trim,
            min_len,
            max_len,
            pattern,
            min,
            max,
            min_items,
            max_items,
            default,
            check,
            destination,
        } = field.rules;
        self.add(field.doc).add(trim).add(destination).add(check.is_some());
        self.maybe(*min_len).maybe(*max_len).maybe(*min_items).maybe(*max_items);
        self.maybe(pattern.map(|pattern| pattern().as_str()));
        for bound in [min, max] {
            self.maybe(bound.map(|bound| bound.whole));
            self.maybe(bound.map(|bound| bound.real.to_bits()));
        }
        self.add(default.is_some()).json(&field.rules.constant_default().unwrap_or_default());
        self.shape(field.shape);
    }
}
