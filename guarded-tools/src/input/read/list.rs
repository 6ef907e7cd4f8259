//! The checker's part for lists, sets and maps.

use serde::de::{MapAccess, SeqAccess};

use super::checker::Read;
use super::raw::{Entries, Key};
use crate::Reason;
use crate::input::refusal::hint::Got;
use crate::input::refusal::problem::Path;
use crate::input::shape::{Node, Shape};

/// serde_json reads an object with such a key as another value, so a stored request that held one
/// would not come back as it was shown.
const RESERVED_PREFIX: &str = "$serde_json::private::";

impl Read<'_> {
    fn item<'b>(
        &'b mut self,
        shape: &'static Shape,
        node: &'b mut Node,
        path: &'b Path<'b>,
    ) -> Read<'b> {
        let (rules, depth) = (self.rules, self.depth + 1);
        Read { rules, is_item: true, ..self.part(shape, node, path, depth) }
    }

    /// Refuses a count of items that is out of bounds.
    fn count_fits(&mut self, count: usize) -> bool {
        let fits = self.own_rules().items().contains(&count);
        if !fits {
            self.refuse(Reason::InvalidLength, Got::Items(count));
        }
        fits
    }

    fn most_items(&self) -> usize {
        *self.own_rules().items().end()
    }

    pub(crate) fn list<'de, A: SeqAccess<'de>>(
        &mut self,
        shape: &'static Shape,
        mut seq: A,
    ) -> Result<(), A::Error> {
        self.skip(self.depth).enter()?;
        let (found, most, path) = (self.refusal.found, self.most_items(), self.path);
        let (mut items, mut count) = (Vec::new(), 0);
        loop {
            let (mut node, path) = (Node::Null, Path::Index(path, count));
            if seq.next_element_seed(&mut self.item(shape, &mut node, &path))?.is_none() {
                break;
            }
            count += 1;
            if count <= most && self.refusal.found == found {
                items.push(node);
            }
        }
        if !self.count_fits(count) {
            return Ok(());
        }
        match self.shape {
            Shape::Set(_, distinct) if !distinct(&items) => {
                self.refuse(Reason::InvalidValue, Got::RepeatedItem);
            }
            _ => *self.node = Node::List(items),
        }
        Ok(())
    }

    pub(crate) fn map<'de, A: MapAccess<'de>>(
        &mut self,
        shape: &'static Shape,
        Entries { early, mut key, mut map }: Entries<'de, A>,
    ) -> Result<(), A::Error> {
        let (most, path) = (self.most_items(), self.path);
        // Only a reserved key is read before a map's shape is known.
        let mut has_reserved_key = early.is_some();
        let (mut entries, mut count) = (Vec::new(), 0);
        while let Some(name) = key {
            let (mut node, path) = (Node::Null, Path::Entry(path, count));
            map.next_value_seed(&mut self.item(shape, &mut node, &path))?;
            has_reserved_key |= name.starts_with(RESERVED_PREFIX);
            count += 1;
            if count <= most {
                entries.push((name.into_owned(), node));
            }
            key = map.next_key_seed(Key)?;
        }
        if has_reserved_key {
            let allowed = || "no key that the JSON library keeps for itself".to_owned();
            self.refusal.add(path, Reason::ForbiddenField, allowed);
        }
        if repeats_a_key(&entries) {
            self.refusal.add(path, Reason::DuplicateField, || "each key once".to_owned());
        }
        if self.count_fits(count) {
            *self.node = Node::Map(entries);
        }
        Ok(())
    }
}

fn repeats_a_key(entries: &[(String, Node)]) -> bool {
    let mut keys: Vec<&str> = entries.iter().map(|(key, _)| key.as_str()).collect();
    keys.sort_unstable();
    keys.windows(2).any(|pair| pair[0] == pair[1])
}
