//! Untagged enums. A value's JSON type tells its variant or, among objects, its keys do.

use serde_json::Value;

use super::json_type::JsonType;
use super::{Field, Shape, Union};

impl Union {
    /// The variants that take values of this type, with their positions.
    pub(crate) fn taking(
        &self,
        json_type: JsonType,
    ) -> impl Iterator<Item = (usize, &'static Field)> + use<> {
        self.variants.iter().enumerate().filter(move |(_, variant)| variant.shape.takes(json_type))
    }

    /// The variant that a validated value is.
    pub(crate) fn variant_of(&self, value: &Value) -> Option<&'static Field> {
        let keys = value.as_object().into_iter().flat_map(|entries| entries.keys());
        self.variant_with(JsonType::of(value), &keys.map(String::as_str).collect::<Vec<_>>())
    }

    /// The variant that a value of this type is. `keys` are an object's.
    pub(crate) fn variant_with(
        &self,
        json_type: JsonType,
        keys: &[&str],
    ) -> Option<&'static Field> {
        self.taking(json_type).map(|(_, variant)| variant).find(|Field { shape, .. }| {
            json_type != JsonType::Object
                || keys.iter().all(|key| shape.declares(key))
                    && shape.required_keys().all(|key| keys.contains(&key))
        })
    }
}

impl Shape {
    /// A struct's fields. Other shapes that take an object cannot be told apart by their keys.
    const fn struct_fields(&self) -> Option<&'static [Field]> {
        match self.content() {
            Self::Object(object) => Some(object.fields),
            _ => None,
        }
    }

    /// Whether an object of this shape may have this key, as far as its shape alone can tell.
    pub(crate) fn declares(&self, key: &str) -> bool {
        self.struct_fields().is_none_or(|fields| fields.iter().any(|field| field.name == key))
    }

    pub(crate) fn required_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let fields = self.struct_fields().unwrap_or_default();
        fields.iter().filter(|field| field.is_required()).map(|field| field.name)
    }

    /// Whether no value can have both shapes.
    pub(crate) const fn excludes(&self, other: &Self) -> bool {
        let shared = self.json_types() & other.json_types();
        match (self.struct_fields(), other.struct_fields()) {
            (Some(one), Some(other)) if shared == JsonType::Object.bit() => {
                requires_a_key_beyond(one, other) || requires_a_key_beyond(other, one)
            }
            _ => shared == 0,
        }
    }
}

const fn requires_a_key_beyond(fields: &[Field], others: &[Field]) -> bool {
    const_for!(field in fields => {
        let mut is_shared = false;
        const_for!(other in others => { is_shared |= same_text(field.name, other.name) });
        if field.is_required() && !is_shared {
            return true;
        }
    });
    false
}

const fn same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([first, a_rest @ ..], [second, b_rest @ ..]) = (a, b)
        && *first == *second
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
