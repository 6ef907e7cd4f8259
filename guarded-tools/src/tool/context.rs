//! How a tool's `#[context]` parameters are taken from an agent's fields.
//!
//! `Context`, `Supplies` and `Provides` are not exported, so no other crate can implement them.

use std::marker::PhantomData;
use std::sync::Arc;

use super::{CallInfo, Declared, check};
use crate::policy::CapabilityDecl;

/// Implemented by `#[capability]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a capability",
    label = "not declared with `#[capability]`",
    note = "put `#[capability(permissions = \"…\", external_data = …)]` on it, or on a struct that wraps it"
)]
pub trait Capability: Send + Sync + 'static {
    const DECL: &'static CapabilityDecl;
}

#[diagnostic::do_not_recommend]
impl<C: Capability + ?Sized> Capability for Arc<C> {
    const DECL: &'static CapabilityDecl = C::DECL;
}

/// Implemented by `#[agent]` for the type of each field.
pub trait Has<Field> {
    fn field(&self) -> &Field;
}

/// The end of a list of context types.
pub struct Nil;

/// A list of context types. A tuple could not hold `dyn Trait`.
pub struct Cons<C: ?Sized, Rest>(PhantomData<(Rest, C)>);

pub trait Context: 'static {
    type Refs<'a>;
}

/// One reference for each type in `List`, as nested pairs.
pub type Refs<'a, List> = <List as Context>::Refs<'a>;

impl Context for Nil {
    type Refs<'a> = ();
}

impl<C: ?Sized + 'static, Rest: Context> Context for Cons<C, Rest> {
    type Refs<'a> = (&'a C, Rest::Refs<'a>);
}

/// `Way` is inferred. It keeps the three blanket impls apart.
#[diagnostic::on_unimplemented(
    message = "tool `{T}` needs the capability `{C}`, which agent `{Self}` does not hold",
    label = "needs `{C}`",
    note = "give `{Self}` a field of type `{C}` or `Arc<{C}>`, or take the tool out of `tools(…)`"
)]
pub trait Provides<C: ?Sized, T, Way> {
    const DECL: &'static CapabilityDecl;

    fn provide<'a>(&'a self, call: &'a CallInfo) -> &'a C;
}

pub struct Direct;
pub struct Shared;
pub struct BuiltIn;

#[diagnostic::do_not_recommend]
impl<A: Has<C>, C: Capability, T> Provides<C, T, Direct> for A {
    const DECL: &'static CapabilityDecl = C::DECL;

    fn provide<'a>(&'a self, _: &'a CallInfo) -> &'a C {
        self.field()
    }
}

#[diagnostic::do_not_recommend]
impl<A: Has<Arc<C>>, C: Capability + ?Sized, T> Provides<C, T, Shared> for A {
    const DECL: &'static CapabilityDecl = C::DECL;

    fn provide<'a>(&'a self, _: &'a CallInfo) -> &'a C {
        self.field()
    }
}

#[diagnostic::do_not_recommend]
impl<A, T> Provides<CallInfo, T, BuiltIn> for A {
    const DECL: &'static CapabilityDecl = <CallInfo as Capability>::DECL;

    fn provide<'a>(&'a self, call: &'a CallInfo) -> &'a CallInfo {
        call
    }
}

pub trait Supplies<List: Context, T, Ways> {
    fn supply<'a>(&'a self, call: &'a CallInfo) -> List::Refs<'a>;
}

impl<A, T> Supplies<Nil, T, ()> for A {
    fn supply<'a>(&'a self, _: &'a CallInfo) {}
}

impl<A, C, Rest, T, Way, Ways> Supplies<Cons<C, Rest>, T, (Way, Ways)> for A
where
    A: Provides<C, T, Way> + Supplies<Rest, T, Ways>,
    C: ?Sized + 'static,
    Rest: Context,
    T: Declared,
{
    fn supply<'a>(&'a self, call: &'a CallInfo) -> (&'a C, Rest::Refs<'a>) {
        // The backstop against a hand-written tool: judged by the handle it is really given.
        const { check::enforce(check::taken(T::DECL, <A as Provides<C, T, Way>>::DECL)) };
        (self.provide(call), <A as Supplies<Rest, T, Ways>>::supply(self, call))
    }
}
