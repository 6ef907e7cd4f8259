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

pub trait Meets<'a, I> {
    fn __meets<F: Predicate<'a, I>>(self, condition: F) -> bool;
}

impl<'a, I> Meets<'a, I> for Subject<'a, I> {
    fn __meets<F: Predicate<'a, I>>(self, condition: F) -> bool {
        self.0.is_some_and(|input| condition.test(input))
    }
}

/// A function as a pointer, whose type is its signature. The compiler would word an unmet `Fn`
/// bound itself, and suggest a closure.
pub fn signed<X, R>(function: fn(X) -> R) -> fn(X) -> R {
    function
}

#[diagnostic::on_unimplemented(
    message = "this waiver's condition must be a `fn(&{I}) -> bool`",
    label = "has another signature",
    note = "a condition is sync, and gets the tool's input alone"
)]
pub trait Predicate<'a, I> {
    fn test(self, input: &'a I) -> bool;
}

#[diagnostic::do_not_recommend]
impl<'a, I> Predicate<'a, I> for fn(&'a I) -> bool {
    fn test(self, input: &'a I) -> bool {
        self(input)
    }
}
