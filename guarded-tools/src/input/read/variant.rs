//! The checker's part for enums with data: finding out which variant a value is.

use std::mem;

use serde::de::MapAccess;

use super::checker::Read;
use super::checks;
use super::raw::{Capture, Entries, Key};
use crate::Reason;
use crate::input::refusal::allowed;
use crate::input::refusal::hint::{self, Got};
use crate::input::refusal::problem::Path;
use crate::input::shape::json_type::JsonType;
use crate::input::shape::{Field, Node, Shape, Union, Variants};

impl Read<'_> {
    /// The variant that takes values of this type, with its position, if this is an untagged enum.
    pub(crate) fn variant_for(&self, json_type: JsonType) -> Option<(usize, &'static Field)> {
        let Shape::Untagged(union) = self.shape else { return None };
        union.taking(json_type).next()
    }

    /// Has `read` take the value as this variant of an untagged enum.
    pub(crate) fn variant<E>(
        &mut self,
        (position, variant): (usize, &'static Field),
        read: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let found = self.refusal.found;
        (self.shape, self.rules) = (variant.shape, variant.rules);
        (self.nullable, self.is_item) = (false, false);
        self.unwrap();
        read(self)?;
        if self.refusal.found == found {
            checks::content(variant, self.node, self.path, self.refusal);
        }
        *self.node = Node::Variant(position as u32, Box::new(mem::take(self.node)));
        Ok(())
    }

    pub(crate) fn tagged<'de, A: MapAccess<'de>>(
        &mut self,
        tagged: &'static Variants,
        mut entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        while entries.key.as_ref().is_some_and(|key| key != tagged.tag) {
            self.hold(&mut entries)?;
        }
        let reason = if entries.key.is_some() {
            let tag = entries.map.next_value_seed(self.capture())?;
            entries.key = entries.map.next_key_seed(Key)?;
            match tag.as_str().map(|name| tagged.position(name)) {
                Some(Some(at)) => {
                    return self.object(&tagged.variants[at], Some((at, tagged.tag)), entries);
                }
                Some(None) => Reason::InvalidValue,
                None => Reason::WrongType,
            }
        } else {
            Reason::MissingField
        };
        self.refusal.add_with_hint(&Path::Key(self.path, tagged.tag), reason, || {
            (allowed::one_of(tagged), hint::keys_of_variants(tagged))
        });
        self.skip(self.depth).entries(entries)?;
        *self.node = Node::Null;
        Ok(())
    }

    /// Holds entries back until only one variant declares all of their keys, which is mostly so at
    /// the first.
    pub(crate) fn untagged<'de, A: MapAccess<'de>>(
        &mut self,
        union: &'static Union,
        mut entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        let objects = || union.taking(JsonType::Object);
        // A bit for each variant that the object can still be.
        let mut candidates: u64 = objects().map(|(at, _)| 1 << at).sum();
        while !candidates.is_power_of_two()
            && let Some(key) = &entries.key
        {
            let declaring = objects().filter(|(_, variant)| variant.shape.declares(key));
            match candidates & declaring.map(|(at, _)| 1 << at).sum::<u64>() {
                // Whichever variant it is will refuse this key.
                0 => {}
                fewer => candidates = fewer,
            }
            if !candidates.is_power_of_two() {
                self.hold(&mut entries)?;
            }
        }
        let held = entries.early.as_deref().unwrap_or_default();
        let has = |name: &str| held.iter().any(|(key, _)| key == name);
        let chosen = objects().find(|(at, variant)| {
            candidates & (1 << at) != 0
                && (candidates.is_power_of_two() || variant.shape.required_keys().all(has))
        });
        match chosen {
            Some(variant) => self.variant(variant, |read| read.entries(entries)),
            None => {
                self.refuse(Reason::MissingField, Got::Object);
                Ok(())
            }
        }
    }

    /// Keeps the current entry for when the variant is known, and moves on to the next key.
    fn hold<'de, A: MapAccess<'de>>(
        &mut self,
        entries: &mut Entries<'de, A>,
    ) -> Result<(), A::Error> {
        let value = entries.map.next_value_seed(self.capture())?;
        let key = mem::replace(&mut entries.key, entries.map.next_key_seed(Key)?);
        entries.early.get_or_insert_default().push((key.unwrap_or_default().into_owned(), value));
        Ok(())
    }

    fn capture(&mut self) -> Capture<'_> {
        Capture { keep: true, ..self.skip(self.depth + 1) }
    }
}
