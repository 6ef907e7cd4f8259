//! Reads an event, whose keys depend on its type.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

use super::wire::{self, Raw};
use crate::Error;

/// An object's fields, whatever their keys. A repeated key is an error, as it is in a response.
pub(crate) struct Fields<'a>(pub BTreeMap<String, Raw<'a>>);

impl<'a> Fields<'a> {
    pub fn of(raw: Raw<'a>, what: &str) -> Result<Self, Error> {
        wire::object(raw, what)
    }

    /// `null` counts as absent.
    pub fn get(&self, key: &str) -> Option<Raw<'a>> {
        self.0.get(key).copied().filter(|raw| raw.get() != "null")
    }

    pub fn needed(&self, key: &str) -> Result<Raw<'a>, Error> {
        self.get(key).ok_or_else(|| wire::malformed(format_args!("it has no `{key}`")))
    }

    pub fn read<T: Deserialize<'a>>(&self, key: &str) -> Result<T, Error> {
        wire::value(self.needed(key)?.get(), &format!("`{key}`"))
    }

    /// Absent is the default.
    pub fn read_or_default<T: Deserialize<'a> + Default>(&self, key: &str) -> Result<T, Error> {
        self.get(key).map_or_else(|| Ok(T::default()), |_| self.read(key))
    }

    pub fn object(&self, key: &str) -> Result<Self, Error> {
        Self::of(self.needed(key)?, &format!("`{key}`"))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Raw<'a>)> {
        self.0.iter().map(|(key, raw)| (&**key, *raw))
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(BTreeMap::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if self.0.contains_key(&key) {
                return Err(de::Error::custom(format_args!("duplicate field `{key}`")));
            }
            self.0.insert(key, value);
        }
        Ok(self)
    }
}
