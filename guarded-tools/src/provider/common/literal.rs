//! JSON text as a [`Value`], with every key taken as written.
//!
//! `Value`'s own `Deserialize` gives serde_json's private keys a meaning. Through them a model's
//! arguments could change their own echo or, with an older serde_json, nest without a limit.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};

pub(crate) enum Literal {
    Value(Value),
    /// Under `arbitrary_precision` a number comes as an object around an owned string. A string of
    /// the text never comes owned, so a model cannot fake one.
    Digits(Number),
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Value(value) => value,
            Literal::Digits(number) => number.into(),
        }
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Literal;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Literal, E> {
        Ok(Literal::Value(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Literal, E> {
        Ok(Literal::Value(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Literal, E> {
        Ok(Literal::Value(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Literal, E> {
        Ok(Literal::Value(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Literal, E> {
        Ok(Literal::Value(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Literal, E> {
        Ok(Literal::Value(value.into()))
    }

    fn visit_string<E: de::Error>(self, digits: String) -> Result<Literal, E> {
        digits.parse().map(Literal::Digits).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Literal, A::Error> {
        let mut items: Vec<Value> = Vec::new();
        while let Some(item) = seq.next_element::<Literal>()? {
            items.push(item.into());
        }
        // Spare room would be most of the memory of nested lists.
        items.shrink_to_fit();
        Ok(Literal::Value(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Literal, A::Error> {
        let mut entries: Vec<(String, Value)> = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            match value {
                Literal::Value(value) => entries.push((key, value)),
                Literal::Digits(number) => return Ok(Literal::Value(number.into())),
            }
        }
        let mut object = Map::with_capacity(entries.len());
        entries.into_iter().for_each(|(key, value)| _ = object.insert(key, value));
        Ok(Literal::Value(object.into()))
    }
}
