//! `Option`, lists, sets and maps of arguments, of `parse` types and of `from` types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use serde::de::Deserializer;
use serde_json::Value;

use super::direct::Place;
use super::foreign::Inside;
use super::{Arg, Converted, Parsed};
use crate::input::shape::json::sorted;
use crate::input::shape::{Node, Shape, Spelling};

/// What a `HashSet` or a `HashMap` asks of its hasher, and an argument of its type.
pub trait Hasher: BuildHasher + Clone + Default + Send + Sync + 'static {}

impl<S: BuildHasher + Clone + Default + Send + Sync + 'static> Hasher for S {}

fn items<T, C: FromIterator<T>>(node: Node, build: impl Fn(Node) -> T) -> C {
    let Node::List(items) = node else { node.mismatch() };
    items.into_iter().map(build).collect()
}

fn entries<T, C: FromIterator<(String, T)>>(node: Node, build: impl Fn(Node) -> T) -> C {
    let Node::Map(entries) = node else { node.mismatch() };
    entries.into_iter().map(|(key, value)| (key, build(value))).collect()
}

macro_rules! set {
    ([$($generics:tt)*] $outer:path, $type:ty, { $($items:tt)* }) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $outer for $type {
            $($items)*

            const SHAPE: &'static Shape = &Shape::Set(T::SHAPE, |nodes| {
                nodes.iter().cloned().map(T::build).collect::<Self>().len() == nodes.len()
            });

            fn build(node: Node) -> Self {
                items(node, T::build)
            }

            fn written(&self, spelling: Spelling) -> Option<Value> {
                Some(sorted(self.iter().map(|item| item.written(spelling).into()).collect()))
            }
        }
    };
}

macro_rules! map {
    ([$($generics:tt)*] $outer:path, $type:ty, { $($items:tt)* }) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $outer for $type {
            $($items)*

            const SHAPE: &'static Shape = &Shape::Map(T::SHAPE);

            fn build(node: Node) -> Self {
                entries(node, T::build)
            }

            fn written(&self, spelling: Spelling) -> Option<Value> {
                let sorted: BTreeMap<_, _> = self.iter().collect();
                Some(sorted.into_iter().map(|(key, item)| (key, item.written(spelling))).collect())
            }
        }
    };
}

/// Implements `$outer` for each container of an `$inner`. All the impls get the `$items`.
macro_rules! containers {
    (
        [$($generic:ident)*] $outer:path, $inner:path, { $($items:tt)* }
        $(, $optional:ident, $list:ident)?
    ) => {
        #[diagnostic::do_not_recommend]
        impl<T: $inner, $($generic),*> $outer for Option<T> {
            $($items)*

            const SHAPE: &'static Shape = &Shape::Optional(T::SHAPE);

            #[inline]
            fn build(node: Node) -> Self {
                match node {
                    Node::Null => None,
                    Node::ExplicitNull if T::SHAPE.is_optional() => Some(T::build(Node::Null)),
                    node => Some(T::build(node)),
                }
            }

            fn written(&self, spelling: Spelling) -> Option<Value> {
                self.as_ref().map(|inner| inner.written(spelling).into())
            }

            $(#[inline(always)]
            fn read<'de, D: Deserializer<'de>>(from: D, place: Place) -> Result<Self, D::Error> {
                place.$optional(from)
            })?
        }

        #[diagnostic::do_not_recommend]
        impl<T: $inner, $($generic),*> $outer for Vec<T> {
            $($items)*

            const SHAPE: &'static Shape = &Shape::List(T::SHAPE);

            fn build(node: Node) -> Self {
                items(node, T::build)
            }

            fn written(&self, spelling: Spelling) -> Option<Value> {
                Some(self.iter().map(|item| item.written(spelling)).collect())
            }

            $(fn read<'de, D: Deserializer<'de>>(from: D, place: Place) -> Result<Self, D::Error> {
                place.$list(from)
            })?
        }

        set!([T: $inner + Ord, $($generic),*] $outer, BTreeSet<T>, { $($items)* });
        set!([T: $inner + Eq + Hash, S: Hasher, $($generic),*] $outer, HashSet<T, S>, { $($items)* });
        map!([T: $inner, $($generic),*] $outer, BTreeMap<String, T>, { $($items)* });
        map!([T: $inner, S: Hasher, $($generic),*] $outer, HashMap<String, T, S>, { $($items)* });
    };
}

containers!([] Arg, Arg, {}, optional, list);
containers!([Way] Parsed<Inside<Way>>, Parsed<Way>, { type Leaf = T::Leaf; });
containers!([Mirror Way] Converted<Mirror, Inside<Way>>, Converted<Mirror, Way>, {});
