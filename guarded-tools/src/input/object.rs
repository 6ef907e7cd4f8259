//! The checker's part for objects: keys, defaults and the tag of a data enum.

use std::mem;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess};

use super::problem::Path;
use super::raw::{Capture, Entries, Key, Raw, WithKey};
use super::read::{Read, run_check};
use super::{Field, Node, Object, TAG, Variants, allowed};
use crate::Reason;

/// An object while it is read.
struct Filling<'r, 'a> {
    read: &'r mut Read<'a>,
    object: &'static Object,
    /// Its position, if it is a variant of a data enum.
    variant: Option<u32>,
    values: Vec<Node>,
    /// No field from here on has had its key. Keys mostly come in order, so it is tried first.
    next: usize,
    found_before: usize,
    has_unknown_key: bool,
}

impl<'a> Read<'a> {
    #[inline(always)]
    pub(super) fn object<'de, A: MapAccess<'de>>(
        &mut self,
        object: &'static Object,
        entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        self.filling(object, None).read_all(entries)
    }

    pub(super) fn empty_object(&mut self, object: &'static Object) {
        self.filling(object, None).finish();
    }

    #[inline(never)]
    pub(super) fn tagged<'de, A: MapAccess<'de>>(
        &mut self,
        tagged: &'static Variants,
        mut entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        let (depth, path) = (self.depth + 1, self.path);
        let tag = loop {
            let Some(key) = entries.key.take() else { break None };
            let capture = Capture { keep: true, depth, path, refusal: self.refusal };
            let value = entries.map.next_value_seed(capture)?;
            entries.key = entries.map.next_key_seed(Key)?;
            if key == TAG {
                break Some(value);
            }
            entries.early.get_or_insert_default().push((key.into_owned(), value));
        };
        let reason = match tag.as_ref().map(Raw::as_str) {
            Some(Some(name)) => match tagged.position(name) {
                Some(at) => {
                    return self.filling(&tagged.variants[at], Some(at as u32)).read_all(entries);
                }
                None => Reason::InvalidValue,
            },
            Some(None) => Reason::WrongType,
            None => Reason::MissingField,
        };
        self.refusal.add(&Path::Key(path, TAG), reason, || allowed::one_of(tagged));
        self.skip(self.depth).entries(entries)?;
        self.put(Node::Null);
        Ok(())
    }

    #[inline]
    fn filling(&mut self, object: &'static Object, variant: Option<u32>) -> Filling<'_, 'a> {
        let values = object.fields.iter().map(|_| Node::Unset).collect();
        let found_before = self.refusal.found;
        Filling {
            read: self,
            object,
            variant,
            values,
            next: 0,
            found_before,
            has_unknown_key: false,
        }
    }

    /// A reader for [`field`](Self::field) to take on from.
    #[inline]
    fn member<'b>(
        &'b mut self,
        node: &'b mut Node,
        path: &'b Path<'b>,
        nullable: bool,
    ) -> Read<'b> {
        let depth = self.depth + 1;
        Read { node, nullable, path, depth, refusal: self.refusal, ..*self }
    }
}

impl Filling<'_, '_> {
    #[inline(always)]
    fn read_all<'de, A: MapAccess<'de>>(
        mut self,
        Entries { early, key, mut map }: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        if let Some(early) = early {
            self.replay::<A::Error>(early)?;
        }
        let mut next = key.map(|key| self.place(&key));
        while let Some(place) = next {
            self.value(place, &mut map)?;
            next = map.next_key_seed(WithKey(|key: &str| self.place(key)))?;
        }
        self.finish();
        Ok(())
    }

    /// Reads the entries that came before the tag.
    #[cold]
    fn replay<E: de::Error>(&mut self, entries: Vec<(String, Raw)>) -> Result<(), E> {
        let mut map = MapDeserializer::new(entries.into_iter());
        while let Some(place) = map.next_key_seed(WithKey(|key: &str| self.place(key)))? {
            self.value(place, &mut map)?;
        }
        Ok(())
    }

    /// The position of the field that `key` names, unless the key is a problem.
    #[inline(always)]
    fn place(&mut self, key: &str) -> Option<usize> {
        match self.object.fields.get(self.next) {
            Some(field) if same_key(field.name, key) => {
                self.next += 1;
                Some(self.next - 1)
            }
            _ => self.search(key),
        }
    }

    #[inline(never)]
    fn search(&mut self, key: &str) -> Option<usize> {
        let fields = self.object.fields;
        match fields.iter().position(|field| field.name == key) {
            Some(at) if matches!(self.values[at], Node::Unset) => {
                self.next = self.next.max(at + 1);
                return Some(at);
            }
            Some(at) => self.repeated(fields[at].name),
            None if self.variant.is_some() && key == TAG => self.repeated(TAG),
            None => self.unknown(key),
        }
        None
    }

    #[inline(always)]
    fn value<'de, A: MapAccess<'de>>(
        &mut self,
        place: Option<usize>,
        map: &mut A,
    ) -> Result<(), A::Error> {
        let Some(at) = place else {
            return map.next_value_seed(self.read.skip(self.read.depth + 1)).map(drop);
        };
        let field = &self.object.fields[at];
        let path = Path::Key(self.read.path, field.name);
        let read =
            &mut self.read.member(&mut self.values[at], &path, field.rules.default.is_some());
        map.next_value_seed(Member(read, field))
    }

    #[cold]
    fn repeated(&mut self, name: &'static str) {
        let path = Path::Key(self.read.path, name);
        self.read.refusal.add(&path, Reason::DuplicateField, || "this key once".to_owned());
    }

    /// The key is the model's text, so the problem points at its object, and once is enough.
    #[cold]
    fn unknown(&mut self, key: &str) {
        self.read.refusal.note_unknown(key);
        if !self.has_unknown_key {
            self.has_unknown_key = true;
            let allowed = || allowed::keys(self.object, self.variant.is_some());
            self.read.refusal.add(self.read.path, Reason::ForbiddenField, allowed);
        }
    }

    #[inline(always)]
    fn finish(mut self) {
        if self.values.iter().any(Node::is_absent) {
            self.fill_gaps();
        }
        self.read.put(Node::Object(self.variant.unwrap_or(0), self.values));
    }

    fn fill_gaps(&mut self) {
        let object = self.object;
        let absent = |&at: &usize| self.values[at].is_absent();
        let empty_update =
            !object.at_least_one.is_empty() && object.at_least_one.iter().all(absent);
        for (field, value) in object.fields.iter().zip(&mut self.values) {
            if value.is_absent() {
                fill(self.read, field, value);
            }
        }
        // A value that was refused is absent too, and the model need not hear of it twice.
        if empty_update && self.read.refusal.found == self.found_before {
            let allowed = || allowed::at_least_one(object);
            self.read.refusal.add(self.read.path, Reason::EmptyUpdate, allowed);
        }
    }
}

/// `==`, without a call to `memcmp` for the lengths that most keys have.
#[inline]
pub(super) fn same_key(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(text: &str) -> [Option<&[u8; N]>; 2] {
        [text.as_bytes().first_chunk(), text.as_bytes().last_chunk()]
    }
    match a.len() {
        length if length != b.len() => false,
        4..8 => ends::<4>(a) == ends(b),
        8..=16 => ends::<8>(a) == ends(b),
        _ => a == b,
    }
}

/// Settles a field that was left out, `null` or refused.
pub(super) fn fill(read: &mut Read, field: &'static Field, node: &mut Node) {
    let unset = matches!(mem::take(node), Node::Unset);
    let path = Path::Key(read.path, field.name);
    if let Some(default) = &field.rules.default {
        // Only a default that is nested too deeply fails, and that has left its problem.
        let _ = read.member(node, &path, false).field(field, (default.value)());
    } else if field.shape.is_optional() {
        run_check(field, node, &path, read.refusal);
    } else if unset {
        read.refusal.add(&path, Reason::MissingField, || allowed::value(field.shape, field.rules));
    }
}

pub(super) struct Member<'r, 'a>(pub &'r mut Read<'a>, pub &'static Field);

impl<'de> DeserializeSeed<'de> for Member<'_, '_> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.field(self.1, deserializer)
    }
}

#[cfg(test)]
mod tests {
    use super::same_key;

    #[test]
    fn every_byte_of_a_key_counts() {
        for length in 0..40 {
            let key = "k".repeat(length);
            assert!(same_key(&key, &key.clone()));
            assert!(!same_key(&key, &"k".repeat(length + 1)));
            for at in 0..length {
                let other = format!("{}K{}", &key[..at], &key[at + 1..]);
                assert!(!same_key(&key, &other), "{other}");
            }
        }
    }
}
