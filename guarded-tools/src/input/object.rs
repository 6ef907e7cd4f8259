//! The checker's part for objects: keys, defaults and the tag of a data enum.

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeSeed, Deserializer, MapAccess};

use super::problem::Path;
use super::raw::{Capture, Entries, Key, Raw};
use super::read::{Read, run_check};
use super::{Field, Node, Object, Rules, TAG, Variants, allowed};
use crate::Reason;

/// An object while it is read.
struct Filling<'r, 'a> {
    read: &'r mut Read<'a>,
    object: &'static Object,
    tagged: bool,
    values: Vec<Node>,
    /// Keys mostly come in declaration order, so this field is tried first.
    next: usize,
    found_before: usize,
    has_unknown_key: bool,
}

impl<'a> Read<'a> {
    pub(super) fn object<'de, A: MapAccess<'de>>(
        &mut self,
        object: &'static Object,
        entries: Entries<'de, A>,
    ) -> Result<Node, A::Error> {
        Ok(Node::Object(0, self.filling(object, false).read_all(entries)?))
    }

    pub(super) fn empty_object(&mut self, object: &'static Object) -> Node {
        Node::Object(0, self.filling(object, false).finish())
    }

    pub(super) fn tagged<'de, A: MapAccess<'de>>(
        &mut self,
        tagged: &'static Variants,
        mut entries: Entries<'de, A>,
    ) -> Result<Node, A::Error> {
        let (depth, path) = (self.depth + 1, self.path);
        let tag = loop {
            let Some(key) = entries.key.take() else { break None };
            let capture = Capture { keep: true, depth, path, refusal: self.refusal };
            let value = entries.map.next_value_seed(capture)?;
            entries.key = entries.map.next_key_seed(Key)?;
            if key == TAG {
                break Some(value);
            }
            entries.early.push((key.into_owned(), value));
        };
        let reason = match tag.as_ref().map(Raw::as_str) {
            Some(Some(name)) => match tagged.position(name) {
                Some(at) => {
                    let values = self.filling(&tagged.variants[at], true).read_all(entries)?;
                    return Ok(Node::Object(at as u32, values));
                }
                None => Reason::InvalidValue,
            },
            Some(None) => Reason::WrongType,
            None => Reason::MissingField,
        };
        self.refusal.add(&Path::Key(path, TAG), reason, || allowed::one_of(tagged));
        self.skip(self.depth).entries(entries)?;
        Ok(Node::Null)
    }

    #[inline]
    fn filling(&mut self, object: &'static Object, tagged: bool) -> Filling<'_, 'a> {
        let values = object.fields.iter().map(|_| Node::Unset).collect();
        let found_before = self.refusal.found;
        Filling {
            read: self,
            object,
            tagged,
            values,
            next: 0,
            found_before,
            has_unknown_key: false,
        }
    }

    #[inline]
    fn member<'b>(&'b mut self, field: &'static Field, path: &'b Path<'b>) -> Member<'b> {
        let read = Read {
            shape: field.shape,
            rules: &Rules::NONE,
            nullable: field.rules.default.is_some(),
            in_list: false,
            path,
            depth: self.depth + 1,
            refusal: self.refusal,
        };
        Member(read, field)
    }
}

impl Filling<'_, '_> {
    fn read_all<'de, A: MapAccess<'de>>(
        mut self,
        Entries { early, mut key, mut map }: Entries<'de, A>,
    ) -> Result<Vec<Node>, A::Error> {
        if !early.is_empty() {
            let mut early = MapDeserializer::<_, A::Error>::new(early.into_iter());
            while let Some(key) = early.next_key_seed(Key)? {
                self.entry(&key, &mut early)?;
            }
        }
        while let Some(name) = key {
            self.entry(&name, &mut map)?;
            key = map.next_key_seed(Key)?;
        }
        Ok(self.finish())
    }

    #[inline]
    fn entry<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        let fields = self.object.fields;
        let at = match fields.get(self.next) {
            Some(field) if field.name == key => Some(self.next),
            _ => fields.iter().position(|field| field.name == key),
        };
        match at {
            Some(at) if matches!(self.values[at], Node::Unset) => {
                let path = Path::Key(self.read.path, fields[at].name);
                self.values[at] = map.next_value_seed(self.read.member(&fields[at], &path))?;
                self.next = at + 1;
                return Ok(());
            }
            Some(at) => self.repeated(fields[at].name),
            None if self.tagged && key == TAG => self.repeated(TAG),
            None => self.unknown(key),
        }
        map.next_value_seed(self.read.skip(self.read.depth + 1)).map(drop)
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
            let allowed = || allowed::keys(self.object, self.tagged);
            self.read.refusal.add(self.read.path, Reason::ForbiddenField, allowed);
        }
    }

    fn finish(mut self) -> Vec<Node> {
        let object = self.object;
        let absent = |&at: &usize| matches!(self.values[at], Node::Unset | Node::Null);
        let empty_update =
            !object.at_least_one.is_empty() && object.at_least_one.iter().all(absent);
        for (field, value) in object.fields.iter().zip(&mut self.values) {
            if matches!(value, Node::Unset | Node::Null) {
                *value = fill(self.read, field, matches!(value, Node::Unset));
            }
        }
        // A value that was refused is absent too, and the model need not hear of it twice.
        if empty_update && self.read.refusal.found == self.found_before {
            let allowed = || allowed::at_least_one(object);
            self.read.refusal.add(self.read.path, Reason::EmptyUpdate, allowed);
        }
        self.values
    }
}

/// The value of a field that was left out (`unset`), `null` or refused.
fn fill(read: &mut Read, field: &'static Field, unset: bool) -> Node {
    let path = Path::Key(read.path, field.name);
    if let Some(default) = &field.rules.default {
        let Member(member, _) = read.member(field, &path);
        let node = Read { nullable: false, ..member }.field(field, (default.value)());
        // Only a default that is nested too deeply fails, and that has left its problem.
        return node.unwrap_or_default();
    }
    if field.shape.is_optional() {
        run_check(field, &Node::Null, &path, read.refusal);
    } else if unset {
        read.refusal.add(&path, Reason::MissingField, || allowed::value(field.shape, field.rules));
    }
    Node::Null
}

struct Member<'a>(Read<'a>, &'static Field);

impl<'de> DeserializeSeed<'de> for Member<'_> {
    type Value = Node;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.0.field(self.1, deserializer)
    }
}
