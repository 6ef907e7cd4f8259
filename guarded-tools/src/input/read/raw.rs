//! JSON that no shape steers: values to skip, and those that come before their enum's variant is known.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use crate::Reason;
use crate::input::refusal::problem::{Path, Refusal};

pub(crate) const MAX_DEPTH: u8 = 32;

/// How serde_json's error starts for a number that no `f64` holds.
pub(crate) const NUMBER_OUT_OF_RANGE: &str = "number out of range";

/// Under `arbitrary_precision`, which any crate in the build can switch on, serde_json presents
/// a float as an object with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Unlike `Value`, it keeps repeated keys.
pub(crate) enum Raw {
    Null,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(String),
    /// A string that came owned. One from JSON text never does, so a model cannot fake a number.
    OwnedText(String),
    List(Vec<Raw>),
    Object(Vec<(String, Raw)>),
}

impl Raw {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::OwnedText(text) => Some(text),
            _ => None,
        }
    }
}

/// What a visitor was given as a map.
pub(crate) enum Opened<'de, A> {
    Number(f64),
    Object(Entries<'de, A>),
}

/// An object of which the `early` entries and the next `key` have been read.
pub(crate) struct Entries<'de, A> {
    pub early: Option<Vec<(String, Raw)>>,
    pub key: Option<Cow<'de, str>>,
    pub map: A,
}

/// Reads any value within the depth limit. Without `keep` it allocates nothing.
pub(crate) struct Capture<'a> {
    pub keep: bool,
    /// The number of arrays and objects around the value.
    pub depth: u8,
    pub path: &'a Path<'a>,
    pub refusal: &'a mut Refusal,
}

impl Capture<'_> {
    /// Stops the pass if the value, an array or an object, is one too deep.
    #[inline]
    pub fn enter<E: de::Error>(&mut self) -> Result<(), E> {
        if self.depth < MAX_DEPTH {
            return Ok(());
        }
        self.refusal.explains_stop = true;
        let allowed = || format!("arrays and objects nested at most {MAX_DEPTH} deep");
        self.refusal.add(self.path, Reason::TooLarge, allowed);
        Err(E::custom("nested too deeply"))
    }

    pub fn open<'de, A: MapAccess<'de>>(mut self, mut map: A) -> Result<Opened<'de, A>, A::Error> {
        let mut early = None;
        let mut key = map.next_key_seed(Key)?;
        if matches!(key, Some(Cow::Borrowed(NUMBER_KEY))) && self.depth <= MAX_DEPTH {
            match map.next_value_seed(self.inner())? {
                Raw::OwnedText(digits) => {
                    let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
                    return number
                        .map(Opened::Number)
                        .ok_or_else(|| de::Error::custom(NUMBER_OUT_OF_RANGE));
                }
                value => early = Some(vec![(NUMBER_KEY.to_owned(), value)]),
            }
            key = map.next_key_seed(Key)?;
        }
        self.enter()?;
        Ok(Opened::Object(Entries { early, key, map }))
    }

    pub fn entries<'de, A: MapAccess<'de>>(
        mut self,
        Entries { early, mut key, mut map }: Entries<'de, A>,
    ) -> Result<Raw, A::Error> {
        let mut entries = early.unwrap_or_default();
        while let Some(name) = key {
            let value = map.next_value_seed(self.inner())?;
            if self.keep {
                entries.push((name.into_owned(), value));
            }
            key = map.next_key_seed(Key)?;
        }
        Ok(Raw::Object(entries))
    }

    fn at(&mut self, depth: u8) -> Capture<'_> {
        Capture { keep: self.keep, depth, path: self.path, refusal: self.refusal }
    }

    fn inner(&mut self) -> Capture<'_> {
        self.at(self.depth + 1)
    }
}

impl<'de> DeserializeSeed<'de> for Capture<'_> {
    type Value = Raw;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Raw, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Capture<'_> {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Raw, E> {
        Ok(Raw::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Raw, E> {
        Ok(Raw::Unsigned(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Raw, E> {
        Ok(Raw::Negative(value))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Raw, E> {
        Ok(Raw::Float(value as f64))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Raw, E> {
        Ok(Raw::Float(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Raw, E> {
        Ok(Raw::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Raw, E> {
        Ok(if self.keep { Raw::Text(value.to_owned()) } else { Raw::Null })
    }

    fn visit_string<E>(self, value: String) -> Result<Raw, E> {
        Ok(Raw::OwnedText(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<Raw, A::Error> {
        self.enter()?;
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(self.inner())? {
            if self.keep {
                items.push(item);
            }
        }
        Ok(Raw::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<Raw, A::Error> {
        match self.at(self.depth).open(map)? {
            Opened::Number(value) => Ok(Raw::Float(value)),
            Opened::Object(entries) => self.entries(entries),
        }
    }
}

/// An object's key, borrowed where the input allows.
pub(crate) struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Cow<'de, str>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(key))
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(key.to_owned()))
    }
}

/// Shows an object's key to a function, and gives its answer.
pub(crate) struct WithKey<F>(pub F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for WithKey<F> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for WithKey<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<T, E> {
        Ok(self.0(key))
    }
}

/// Gives a [`Raw`] to the checker once its shape is known.
pub(crate) struct Replay<E>(Raw, PhantomData<E>);

impl<E: de::Error> IntoDeserializer<'_, E> for Raw {
    type Deserializer = Replay<E>;

    fn into_deserializer(self) -> Replay<E> {
        Replay(self, PhantomData)
    }
}

impl<'de, E: de::Error> Deserializer<'de> for Replay<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Raw::Null => visitor.visit_unit(),
            Raw::Bool(value) => visitor.visit_bool(value),
            Raw::Unsigned(value) => visitor.visit_u64(value),
            Raw::Negative(value) => visitor.visit_i64(value),
            Raw::Float(value) => visitor.visit_f64(value),
            Raw::Text(value) | Raw::OwnedText(value) => visitor.visit_string(value),
            Raw::List(items) => visitor.visit_seq(SeqDeserializer::new(items.into_iter())),
            Raw::Object(entries) => visitor.visit_map(MapDeserializer::new(entries.into_iter())),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
