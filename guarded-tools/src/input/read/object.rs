//! The checker's part for objects with declared keys.

use std::mem;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess};

use super::checker::Read;
use super::checks;
use super::raw::{Entries, Raw, WithKey};
use crate::Reason;
use crate::input::refusal::allowed;
use crate::input::refusal::hint::Got;
use crate::input::refusal::problem::Path;
use crate::input::shape::{Field, Node, Object, Spelling};

/// An object while it is read.
struct Filling<'r, 'a> {
    read: &'r mut Read<'a>,
    object: &'static Object,
    /// Its position among the variants of a data enum, and the key that named it.
    position: u32,
    tag: Option<&'static str>,
    values: Vec<Node>,
    /// No field from here on has had its key. Keys mostly come in order, so it is tried first.
    next: usize,
    found_before: usize,
    has_unknown_key: bool,
}

impl<'a> Read<'a> {
    /// `variant` is its position and its enum's tag, if it is a variant of a data enum.
    pub(crate) fn object<'de, A: MapAccess<'de>>(
        &mut self,
        object: &'static Object,
        variant: Option<(usize, &'static str)>,
        entries: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        self.filling(object, variant).read_all(entries)
    }

    pub(crate) fn empty_object(&mut self, object: &'static Object) {
        self.filling(object, None).finish();
    }

    fn filling(
        &mut self,
        object: &'static Object,
        variant: Option<(usize, &'static str)>,
    ) -> Filling<'_, 'a> {
        Filling {
            object,
            position: variant.map_or(0, |(position, _)| position as u32),
            tag: variant.map(|(_, tag)| tag),
            values: object.fields.iter().map(|_| Node::Unset).collect(),
            next: 0,
            found_before: self.refusal.found,
            has_unknown_key: false,
            read: self,
        }
    }

    /// A reader for one of this object's fields.
    fn member<'b>(
        &'b mut self,
        field: &'static Field,
        node: &'b mut Node,
        path: &'b Path<'b>,
    ) -> Read<'b> {
        let depth = self.depth + 1;
        Read { rules: field.rules, field: Some(field), ..self.part(field.shape, node, path, depth) }
    }
}

impl Filling<'_, '_> {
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

    /// Reads the entries that came before the variant was known.
    fn replay<E: de::Error>(&mut self, entries: Vec<(String, Raw)>) -> Result<(), E> {
        let mut map = MapDeserializer::new(entries.into_iter());
        while let Some(place) = map.next_key_seed(WithKey(|key: &str| self.place(key)))? {
            self.value(place, &mut map)?;
        }
        Ok(())
    }

    /// The position of the field that `key` names, unless the key is a problem.
    fn place(&mut self, key: &str) -> Option<usize> {
        match self.object.fields.get(self.next) {
            Some(field) if field.name == key => {
                self.next += 1;
                Some(self.next - 1)
            }
            _ => self.search(key),
        }
    }

    fn search(&mut self, key: &str) -> Option<usize> {
        let fields = self.object.fields;
        match fields.iter().position(|field| field.name == key) {
            Some(at) if matches!(self.values[at], Node::Unset) => {
                self.next = self.next.max(at + 1);
                return Some(at);
            }
            Some(at) => self.repeated(fields[at].name),
            None => match self.tag {
                Some(tag) if key == tag => self.repeated(tag),
                _ => self.unknown(key),
            },
        }
        None
    }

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
        map.next_value_seed(Member(
            &mut self.read.member(field, &mut self.values[at], &path),
            field,
        ))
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
            let allowed = || allowed::keys(self.object, self.tag);
            self.read.refusal.add(self.read.path, Reason::ForbiddenField, allowed);
        }
    }

    fn finish(mut self) {
        if self.values.iter().any(Node::is_absent) {
            self.fill_gaps();
        }
        *self.read.node = Node::Object(self.position, self.values);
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

/// Settles a field that was left out, `null` or refused.
pub(crate) fn fill(read: &mut Read, field: &'static Field, node: &mut Node) {
    let unset = matches!(mem::take(node), Node::Unset);
    let path = Path::Key(read.path, field.name);
    let (default, found) = (field.rules.default.as_ref(), read.refusal.found);
    if let Some(value) = default.and_then(|default| (default.value)(Spelling::Parsable)) {
        // Only a default that is nested too deeply fails, and that has left its problem.
        let _ = Member(&mut read.member(field, node, &path), field).deserialize(value);
        if read.refusal.found != found {
            let cause = || format!("the default of `{path}` does not pass its own rules");
            read.refusal.cause.get_or_insert_with(cause);
        }
    } else if field.shape.is_optional() {
        if checks::within(field.shape, node, &path, read.refusal) && default.is_none() {
            checks::run_check(field, node, &path, read.refusal);
        }
    } else if unset || default.is_some() {
        let mut member = read.member(field, node, &path);
        member.unwrap();
        member.refuse(Reason::MissingField, Got::Nothing);
    }
}

/// Reads the value of a field and runs its `check`.
pub(crate) struct Member<'r, 'a>(pub &'r mut Read<'a>, pub &'static Field);

impl<'de> DeserializeSeed<'de> for Member<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self(read, field) = self;
        let found = read.refusal.found;
        read.deserialize(deserializer)?;
        if field.rules.check.is_some() && read.refusal.found == found && !read.node.is_absent() {
            checks::run_check(field, read.node, read.path, read.refusal);
        }
        Ok(())
    }
}
