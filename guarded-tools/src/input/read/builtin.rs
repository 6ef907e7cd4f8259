//! Numbers, strings and JSON values as arguments.

use std::num::NonZero;
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::Arg;
use crate::input::shape::rules::rounded;
use crate::input::shape::{Node, Shape, Spelling};

macro_rules! scalars {
    ($($type:ty: $shape:expr, $($variant:ident)|+ ($value:ident) => $build:expr, $json:expr;)*) => {$(
        impl Arg for $type {
            const SHAPE: &'static Shape = &$shape;

            #[inline]
            fn build(node: Node) -> Self {
                match node {
                    $(Node::$variant($value) => $build,)+
                    other => other.mismatch(),
                }
            }

            fn written(&self, _: Spelling) -> Option<Value> {
                let $value = self;
                Some($json.into())
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        scalars! {$(
            $type: Shape::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as i128, nonzero: false },
            Unsigned | Negative (value) => value as $type, *value;

            NonZero<$type>: Shape::Integer {
                min: NonZero::<$type>::MIN.get() as i128,
                max: <$type>::MAX as i128,
                nonzero: <$type>::MIN != 0,
            },
            Unsigned | Negative (value) => Self::new(value as $type).expect("0 was refused"), value.get();
        )*}
    };
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

scalars! {
    bool: Shape::Bool, Bool(value) => value, *value;
    f64: Shape::Float { single: false }, Float(value) => value, *value;
    f32: Shape::Float { single: true }, Float(value) => value as f32, rounded(f64::from(*value), true);
    String: Shape::Text, Text(value) => value, value.as_str();
    PathBuf: Shape::Text, Text(value) => value.into(), value.to_string_lossy();
}

impl Arg for Value {
    const SHAPE: &'static Shape = &Shape::Any;

    fn build(node: Node) -> Self {
        match node {
            Node::Text(text) => text.into(),
            Node::List(items) => items.into_iter().map(<Self as Arg>::build).collect(),
            Node::Map(_) => <Map<_, _> as Arg>::build(node).into(),
            scalar => scalar.to_json(&Shape::Any),
        }
    }

    fn written(&self, _: Spelling) -> Option<Value> {
        Some(self.clone())
    }
}

impl Arg for Map<String, Value> {
    const SHAPE: &'static Shape = &Shape::Map(&Shape::Any);

    fn build(node: Node) -> Self {
        let Node::Map(entries) = node else { node.mismatch() };
        let mut map = Self::with_capacity(entries.len());
        for (key, value) in entries {
            map.insert(key, Arg::build(value));
        }
        map
    }

    fn written(&self, _: Spelling) -> Option<Value> {
        Some(self.clone().into())
    }
}
