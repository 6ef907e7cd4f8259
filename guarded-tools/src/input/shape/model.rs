//! An input described once, as data. The checker, the schemas and the threat model all read this.

use serde_json::Value;

use super::json_type::JsonType;
use super::{Node, Rules};

#[derive(Debug)]
pub enum Shape {
    Bool,
    /// With the range of the Rust type. `nonzero` takes 0 out of a range that spans it.
    Integer {
        min: i128,
        max: i128,
        nonzero: bool,
    },
    /// `single` for `f32`.
    Float {
        single: bool,
    },
    Text,
    /// A string that a `FromStr` type must accept.
    Parsed(Parser),
    Optional(&'static Shape),
    List(&'static Shape),
    /// The function says whether the items differ as Rust values.
    Set(&'static Shape, fn(&[Node]) -> bool),
    /// An object with any keys, and values of this shape.
    Map(&'static Shape),
    /// Any JSON value.
    Any,
    /// The unit variant of an untagged enum.
    Null,
    Object(Object),
    /// An enum of unit variants: a string.
    Choice(Variants),
    /// An enum with data: an object in which one key names the variant.
    Tagged(Variants),
    Untagged(Union),
    /// The field has the newtype's name and doc comment, and the rules of its content.
    Newtype(&'static Field),
}

/// The key that names the variant of a data enum, unless the enum says otherwise.
pub const TAG: &str = "type";

#[derive(Debug)]
pub struct Parser {
    pub type_name: fn() -> &'static str,
    pub accepts: fn(&str) -> bool,
}

/// A struct, a tool's parameters or one variant of an enum.
#[derive(Debug)]
pub struct Object {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
    /// Positions in `fields`. If there are any, one of those fields must have a value.
    pub at_least_one: &'static [usize],
}

#[derive(Debug)]
pub struct Variants {
    pub doc: &'static str,
    /// The key that names the variant, if the enum has data.
    pub tag: &'static str,
    pub variants: &'static [Object],
}

/// An untagged enum.
#[derive(Debug)]
pub struct Union {
    pub doc: &'static str,
    /// At most 64. Each has the variant's name, and the shape and rules of its content.
    pub variants: &'static [Field],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub doc: &'static str,
    pub shape: &'static Shape,
    pub rules: &'static Rules,
}

/// Something that a shape can have at any depth.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Destination,
    Free,
    /// A map or any value.
    Open,
    Conversion,
    TextBounds,
    ComputedDefault,
    /// A field for which `null` and a key that is left out differ.
    SignificantNull,
}

impl Shape {
    /// Whether a field of this shape may be left out.
    pub const fn is_optional(&self) -> bool {
        match self {
            Self::Optional(_) => true,
            Self::Newtype(inner) => inner.shape.is_optional(),
            _ => false,
        }
    }

    /// Whether this is an `Option` of an `Option`, in which `null` is `Some(None)`.
    pub(crate) const fn clears(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.is_optional(),
            Self::Newtype(inner) => inner.shape.clears(),
            _ => false,
        }
    }

    /// Whether `null` in a field of this shape is a value, and does not stand for "absent".
    pub(crate) const fn keeps_null(&self) -> bool {
        self.clears() || self.content().takes(JsonType::Null)
    }

    /// Whether some value of this JSON type can have this shape.
    pub(crate) const fn takes(&self, json_type: JsonType) -> bool {
        self.json_types() & json_type.bit() != 0
    }

    pub(super) const fn json_types(&self) -> u8 {
        match self {
            Self::Null => JsonType::Null.bit(),
            Self::Bool => JsonType::Bool.bit(),
            Self::Integer { .. } | Self::Float { .. } => JsonType::Number.bit(),
            Self::Text | Self::Parsed(_) | Self::Choice(_) => JsonType::String.bit(),
            Self::List(_) | Self::Set(..) => JsonType::Array.bit(),
            Self::Map(_) | Self::Object(_) | Self::Tagged(_) => JsonType::Object.bit(),
            Self::Any => u8::MAX,
            Self::Optional(inner) => inner.json_types() | JsonType::Null.bit(),
            Self::Newtype(inner) => inner.shape.json_types(),
            Self::Untagged(union) => {
                let mut types = 0;
                const_for!(variant in union.variants => { types |= variant.shape.json_types() });
                types
            }
        }
    }

    /// Whether `Default::default()` is known to give one value. For an id or a time it may not.
    pub const fn has_fixed_default(&self) -> bool {
        use Shape::{Newtype, Object, Parsed, Tagged, Untagged};
        !matches!(self, Parsed(_) | Object(_) | Tagged(_) | Untagged(_) | Newtype(_))
    }

    /// What is inside any `Option`s: the shape that `min_items` and `max_items` apply to.
    pub(crate) const fn present(&self) -> &Self {
        match self {
            Self::Optional(inner) => inner.present(),
            _ => self,
        }
    }

    /// What is inside any `Option`s and newtypes: the shape that the JSON has.
    pub(crate) const fn content(&self) -> &Self {
        match self {
            Self::Optional(inner) => inner.content(),
            Self::Newtype(inner) => inner.shape.content(),
            _ => self,
        }
    }

    /// The shape of a list's or a set's items, or of a map's values.
    pub(crate) const fn item(&self) -> Option<&'static Self> {
        match self {
            Self::List(item) | Self::Set(item, _) | Self::Map(item) => Some(item),
            _ => None,
        }
    }

    /// What is inside any `Option`s and collections: the shape that string and number rules apply
    /// to.
    pub(crate) const fn leaf(&self) -> &Self {
        match self.present().item() {
            Some(item) => item.leaf(),
            None => self.present(),
        }
    }

    pub(crate) const fn has_destination(&self) -> bool {
        self.has(Part::Destination)
    }

    pub(crate) const fn has(&self, part: Part) -> bool {
        match self {
            Self::Any | Self::Map(_) if matches!(part, Part::Open) => true,
            Self::Optional(inner) | Self::List(inner) | Self::Set(inner, _) | Self::Map(inner) => {
                inner.has(part)
            }
            Self::Newtype(inner) => inner.has(part),
            Self::Object(Object { fields, .. })
            | Self::Untagged(Union { variants: fields, .. }) => any_has(fields, part),
            Self::Tagged(tagged) => {
                const_for!(variant in tagged.variants => {
                    if any_has(variant.fields, part) {
                        return true;
                    }
                });
                false
            }
            _ => false,
        }
    }
}

const fn any_has(fields: &[Field], part: Part) -> bool {
    const_for!(field in fields => {
        if field.has(part) {
            return true;
        }
    });
    false
}

impl Parser {
    /// The type's name without its path or parameters: `Uuid`.
    pub(crate) fn name(&self) -> &'static str {
        let path = (self.type_name)();
        let path = path.split_once('<').map_or(path, |(path, _)| path);
        path.rsplit_once("::").map_or(path, |(_, name)| name)
    }
}

impl Object {
    pub(crate) fn at_least_one_names(&self) -> impl Iterator<Item = &'static str> {
        self.at_least_one.iter().map(|&position| self.fields[position].name)
    }
}

impl Variants {
    /// Models sometimes change the letter case of an enum value, even in strict mode.
    #[inline]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| variant.name.eq_ignore_ascii_case(name))
    }

    /// The variant that the tag of a data enum's JSON names.
    pub(crate) fn variant_of(&self, value: &Value) -> Option<&'static Object> {
        Some(&self.variants[self.position(value[self.tag].as_str()?)?])
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.variants.iter().map(|variant| variant.name)
    }
}

impl Field {
    #[inline]
    pub(crate) const fn is_required(&self) -> bool {
        self.rules.default.is_none() && !self.shape.is_optional()
    }

    /// Whether the field has a value of its own, and not its default, when its key holds `null`.
    pub(crate) const fn has_significant_null(&self) -> bool {
        !self.is_required() && self.shape.keeps_null()
    }

    const fn has(&self, part: Part) -> bool {
        let here = match part {
            Part::Destination => self.rules.destination,
            Part::Free => self.rules.free,
            Part::Open => false,
            Part::Conversion => self.rules.convert.is_some(),
            Part::TextBounds => self.rules.text_bounds.is_some(),
            Part::ComputedDefault => {
                matches!(&self.rules.default, Some(default) if !default.constant)
            }
            Part::SignificantNull => self.has_significant_null(),
        };
        here || self.shape.has(part)
    }
}
