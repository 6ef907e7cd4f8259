//! An input described once, as data. The checker, the schemas and the threat model all read this.

use super::Rules;
use crate::policy::const_for;

#[derive(Debug)]
pub enum Shape {
    Bool,
    /// With the range of the Rust type.
    Integer {
        min: i128,
        max: i128,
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
    Object(Object),
    /// An enum of unit variants: a string.
    Choice(Variants),
    /// An enum with data: an object whose key `TAG` names the variant.
    Tagged(Variants),
    /// The field has the newtype's name and doc comment, and the rules of its content.
    Newtype(&'static Field),
}

/// The key that names the variant of a data enum.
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
    pub variants: &'static [Object],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub doc: &'static str,
    pub shape: &'static Shape,
    pub rules: &'static Rules,
}

impl Shape {
    /// Whether `null` is a value of this shape.
    #[inline]
    pub const fn is_optional(&self) -> bool {
        match self {
            Self::Optional(_) => true,
            Self::Newtype(inner) => inner.shape.is_optional(),
            _ => false,
        }
    }

    /// Whether `Default::default()` is known to give one value. For an id or a time it may not.
    pub const fn has_fixed_default(&self) -> bool {
        !matches!(self, Self::Parsed(_) | Self::Object(_) | Self::Tagged(_) | Self::Newtype(_))
    }

    /// What is inside any `Option`s: the shape that `min_items` and `max_items` apply to.
    #[inline]
    pub(crate) const fn present(&self) -> &Self {
        match self {
            Self::Optional(inner) => inner.present(),
            _ => self,
        }
    }

    /// What is inside any `Option`s and `Vec`s: the shape that string and number rules apply to.
    pub(crate) const fn leaf(&self) -> &Self {
        match self {
            Self::Optional(inner) | Self::List(inner) => inner.leaf(),
            _ => self,
        }
    }

    pub(crate) const fn has_destination(&self) -> bool {
        match self.leaf() {
            Self::Newtype(inner) => inner.has_destination(),
            Self::Object(object) => object.has_destination(),
            Self::Tagged(tagged) => {
                const_for!(variant in tagged.variants => {
                    if variant.has_destination() {
                        return true;
                    }
                });
                false
            }
            _ => false,
        }
    }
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
    const fn has_destination(&self) -> bool {
        const_for!(field in self.fields => {
            if field.has_destination() {
                return true;
            }
        });
        false
    }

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

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.variants.iter().map(|variant| variant.name)
    }
}

impl Field {
    #[inline]
    pub(crate) const fn is_required(&self) -> bool {
        self.rules.default.is_none() && !self.shape.is_optional()
    }

    const fn has_destination(&self) -> bool {
        self.rules.destination || self.shape.has_destination()
    }
}
