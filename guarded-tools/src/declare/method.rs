//! How an agent finds a toolset's method, and how that method alone is given `self`.

use std::marker::PhantomData;

use super::context::{Context, Info, Supplies};
use super::{Declared, Has, NotATool, check};

/// Implemented by `#[toolset]` for each tool, with a hash of the method's name as `KEY`. The orphan
/// rule leaves that to the crate that defines the type.
///
/// An agent reads the key from a constant that is as visible as the method.
pub trait Method<const KEY: u64> {
    type Tool;
}

/// The key that an agent finds where it can see no such constant.
pub const NO_METHOD: u64 = 0;

impl<S: ?Sized> Method<NO_METHOD> for S {
    type Tool = NotATool;
}

/// A list of context types that starts with the toolset `S`.
///
/// Naming `Input` here makes a method's `Tool` impl no more public than its input.
pub struct Receiver<S, const KEY: u64, Input, Rest>(PhantomData<(S, Input, Rest)>);

impl<S: 'static, const KEY: u64, Input: 'static, Rest: Context> Context
    for Receiver<S, KEY, Input, Rest>
{
    type Refs<'a> = (&'a S, Rest::Refs<'a>);
}

#[diagnostic::do_not_recommend]
impl<A, S, const KEY: u64, Input, Rest, T, Ways> Supplies<Receiver<S, KEY, Input, Rest>, T, Ways>
    for A
where
    A: Has<S> + Supplies<Rest, T, Ways>,
    S: Method<KEY, Tool = T> + 'static,
    Input: 'static,
    Rest: Context,
    T: Declared,
{
    fn supply<'a>(&'a self, call: Info<'a>) -> (&'a S, Rest::Refs<'a>) {
        const { check::enforce(check::admits_receiver(T::DECL)) };
        (self.field(), <A as Supplies<Rest, T, Ways>>::supply(self, call))
    }
}
