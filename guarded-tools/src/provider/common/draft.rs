//! JSON that grows piece by piece.
//!
//! A piece stays the text that it came as until something is added inside it. So a call's arguments
//! keep their repeated keys and their digits, which a `Value` would not.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::fields::Fields;
use super::wire::{self, Raw};
use crate::Error;

#[derive(Clone, Default)]
pub(crate) enum Draft {
    #[default]
    Null,
    Json(String),
    List(Vec<Draft>),
    Object(BTreeMap<String, Draft>),
}

impl From<Raw<'_>> for Draft {
    fn from(raw: Raw) -> Self {
        match raw.get() {
            "null" => Self::Null,
            json => Self::Json(json.to_owned()),
        }
    }
}

impl FromIterator<Draft> for Draft {
    fn from_iter<I: IntoIterator<Item = Draft>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl Draft {
    pub fn string(text: &str) -> Self {
        Self::Json(Value::from(text).to_string())
    }

    pub fn object<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The same JSON as text, which takes far less memory.
    pub fn closed(self) -> Self {
        Self::Json(self.to_string())
    }

    /// `Null` becomes an empty object.
    pub fn fields(&mut self) -> Result<&mut BTreeMap<String, Self>, Error> {
        match self {
            Self::Null => *self = Self::Object(BTreeMap::new()),
            Self::Json(json) => {
                let Fields(fields) = wire::value(json, "an object")?;
                *self = Self::Object(fields.into_iter().map(|(k, v)| (k, v.into())).collect());
            }
            _ => {}
        }
        match self {
            Self::Object(fields) => Ok(fields),
            _ => Err(wire::malformed("a list is where an object should be")),
        }
    }

    /// `Null` becomes an empty list.
    pub fn items(&mut self) -> Result<&mut Vec<Self>, Error> {
        match self {
            Self::Null => *self = Self::List(Vec::new()),
            Self::Json(json) => {
                let items: Vec<Raw> = wire::value(json, "a list")?;
                *self = items.into_iter().map(Self::from).collect();
            }
            _ => {}
        }
        match self {
            Self::List(items) => Ok(items),
            _ => Err(wire::malformed("an object is where a list should be")),
        }
    }

    /// A field, which starts as `Null`.
    pub fn at(&mut self, key: &str) -> Result<&mut Self, Error> {
        Ok(self.fields()?.entry(key.to_owned()).or_default())
    }

    /// The text of a field that nothing was added inside, once this object has been opened.
    pub fn json(&self, key: &str) -> Option<&str> {
        match self {
            Self::Object(fields) => match fields.get(key)? {
                Self::Json(json) => Some(json),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::Json(json) if json.starts_with('"'))
    }

    /// Takes a newer value, unless that is `null` or `""` and there is one already.
    pub fn update(&mut self, newer: Raw) {
        if matches!(self, Self::Null) || !matches!(newer.get(), "null" | r#""""#) {
            *self = newer.into();
        }
    }

    /// Adds to a string. The escapes stay as they are, so a surrogate pair may span two pieces.
    pub fn join(&mut self, piece: Raw) -> Result<(), Error> {
        match (&mut *self, piece.get().strip_prefix('"')) {
            _ if piece.get() == "null" => {}
            (Self::Null, Some(_)) => *self = piece.into(),
            (Self::Json(json), Some(rest)) if json.starts_with('"') => {
                json.pop();
                json.push_str(rest);
            }
            _ => return Err(wire::malformed("a piece of text is not a string")),
        }
        Ok(())
    }

    /// Adds the items of `list` to this one.
    pub fn extend(&mut self, list: Raw) -> Result<(), Error> {
        let more = std::mem::take(Self::from(list).items()?);
        self.items()?.extend(more);
        Ok(())
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position| if position == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Json(json) => f.write_str(json),
            Self::List(items) => {
                f.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(position))?;
                }
                f.write_str("]")
            }
            Self::Object(fields) => {
                f.write_str("{")?;
                for (position, (key, value)) in fields.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(position), Value::from(&**key))?;
                }
                f.write_str("}")
            }
        }
    }
}
