//! How a `check` function and a constant default fit a field whose type is not exactly theirs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::foreign::{Inside, Itself};
use crate::input::shape::Checked;

pub struct Borrowed;

/// How a `check` on `U` reaches the values in a field of this type.
#[diagnostic::on_unimplemented(
    message = "this `check` takes `&{U}`, which does not fit a value of type `{Self}`",
    label = "expected `fn(&{Self}) -> Result<(), &'static str>`"
)]
pub trait Reaches<U: ?Sized, Way> {
    fn each(&self, check: fn(&U) -> Checked) -> Checked;
}

#[diagnostic::do_not_recommend]
impl<T> Reaches<T, Itself> for T {
    fn each(&self, check: fn(&T) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl Reaches<str, Borrowed> for String {
    fn each(&self, check: fn(&str) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Reaches<[T], Borrowed> for Vec<T> {
    fn each(&self, check: fn(&[T]) -> Checked) -> Checked {
        check(self)
    }
}

#[diagnostic::do_not_recommend]
impl Reaches<Path, Borrowed> for PathBuf {
    fn each(&self, check: fn(&Path) -> Checked) -> Checked {
        check(self)
    }
}

macro_rules! reaches_inside {
    ($($type:ty $([$hasher:ident])?: $values:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Reaches<U, Way>, U: ?Sized, Way, $($hasher)?> Reaches<U, Inside<Way>> for $type {
            fn each(&self, check: fn(&U) -> Checked) -> Checked {
                self.$values().try_for_each(|value| value.each(check))
            }
        }
    )*};
}

reaches_inside! {
    Option<T>: iter;
    Vec<T>: iter;
    BTreeSet<T>: iter;
    HashSet<T, S> [S]: iter;
    BTreeMap<String, T>: values;
    HashMap<String, T, S> [S]: values;
}

/// How a named constant becomes the default of a field of type `T`.
#[diagnostic::on_unimplemented(
    message = "a default of type `{Self}` does not fit an argument of type `{T}`",
    label = "expected `{T}`"
)]
pub trait Widens<T, Way> {
    fn widen(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Widens<T, Itself> for T {
    fn widen(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Widens<String, Borrowed> for &str {
    fn widen(self) -> String {
        self.to_owned()
    }
}

#[diagnostic::do_not_recommend]
impl<T, U: Widens<T, Way>, Way> Widens<Option<T>, Inside<Way>> for U {
    fn widen(self) -> Option<T> {
        Some(self.widen())
    }
}

#[diagnostic::do_not_recommend]
impl Widens<PathBuf, Borrowed> for &str {
    fn widen(self) -> PathBuf {
        self.into()
    }
}
