//! The condition in `accept_risk(tool = "why" if condition)`.

use std::any::Any;

use super::Tool;
use super::context::Context;

/// Implemented by `#[agent]`, on a struct for each condition.
///
/// The input's type is erased, since an agent's expansion cannot name it.
pub trait Condition: 'static {
    fn holds(input: &dyn Any) -> bool;
}

/// The condition of a tool that has none.
pub(super) struct Always;

impl Condition for Always {
    fn holds(_: &dyn Any) -> bool {
        true
    }
}

/// A call's input, which has its type back.
pub struct Subject<'a, I>(Option<&'a I>);

pub fn subject<T: Tool<C>, C: Context>(input: &dyn Any) -> Subject<'_, T::Input> {
    Subject(input.downcast_ref())
}

/// Only a tool with a mistake has this input, and its condition is not blamed as well.
impl Subject<'_, bool> {
    pub fn __meets<F>(self, _: F) -> bool {
        false
    }
}

pub trait Meets<I> {
    fn __meets<F: Predicate<I>>(self, condition: F) -> bool;
}

impl<I> Meets<I> for Subject<'_, I> {
    fn __meets<F: Predicate<I>>(self, condition: F) -> bool {
        self.0.is_some_and(|input| condition.test(input))
    }
}

/// `Fn(&I) -> bool`, with an error in our words.
#[diagnostic::on_unimplemented(
    message = "this waiver's condition must be a `fn(&{I}) -> bool`",
    label = "has another signature",
    note = "a condition is sync, and gets the tool's input alone"
)]
pub trait Predicate<I> {
    fn test(&self, input: &I) -> bool;
}

#[diagnostic::do_not_recommend]
impl<I, F: Fn(&I) -> bool> Predicate<I> for F {
    fn test(&self, input: &I) -> bool {
        self(input)
    }
}
