//! How a tool's `#[context]` parameters are taken from an agent's fields.
//!
//! `Context`, `Supplies` and `Provides` are not exported, so no other crate can implement them.

use std::marker::PhantomData;
use std::sync::Arc;

use super::check::{self, Claim};
use super::{CallInfo, Capability, CapabilityDecl, Declared};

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

/// The call's facts, which are only gathered for a tool that takes them.
pub type Info<'a> = Option<&'a CallInfo>;

/// `Way` is inferred. It keeps the three blanket impls apart.
pub trait Provides<C: ?Sized, Way> {
    const DECL: &'static CapabilityDecl;

    fn provide<'a>(&'a self, call: Info<'a>) -> &'a C;
}

pub struct Direct;
pub struct Shared;
pub struct BuiltIn;

impl<A: Has<C>, C: Capability> Provides<C, Direct> for A {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;

    fn provide<'a>(&'a self, _: Info<'a>) -> &'a C {
        self.field()
    }
}

impl<A: Has<Arc<C>>, C: Capability + ?Sized> Provides<C, Shared> for A {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;

    fn provide<'a>(&'a self, _: Info<'a>) -> &'a C {
        self.field()
    }
}

impl<A> Provides<CallInfo, BuiltIn> for A {
    const DECL: &'static CapabilityDecl = <CallInfo as Capability>::DECL;

    fn provide<'a>(&'a self, call: Info<'a>) -> &'a CallInfo {
        call.expect("the tool declares that it takes a `CallInfo`")
    }
}

/// Constants report most missing capabilities first, but cannot tell `Repo<A>` from `Repo<B>`.
#[diagnostic::on_unimplemented(
    message = "tool `{T}` takes a capability that agent `{Self}` does not hold",
    label = "has a `#[context]` parameter that no field can fill",
    note = "for each `#[context] x: &T`, give `{Self}` one field of type `T` or `Arc<T>`"
)]
pub trait Supplies<List: Context, T, Ways> {
    fn supply<'a>(&'a self, call: Info<'a>) -> List::Refs<'a>;
}

#[diagnostic::do_not_recommend]
impl<A, T> Supplies<Nil, T, ()> for A {
    fn supply<'a>(&'a self, _: Info<'a>) {}
}

#[diagnostic::do_not_recommend]
impl<A, C, Rest, T, Way, Ways> Supplies<Cons<C, Rest>, T, (Way, Ways)> for A
where
    A: Provides<C, Way> + Supplies<Rest, T, Ways>,
    C: ?Sized + 'static,
    Rest: Context,
    T: Declared,
{
    fn supply<'a>(&'a self, call: Info<'a>) -> (&'a C, Rest::Refs<'a>) {
        // The backstop against a hand-written tool: judged by the handle it is really given, and
        // by `DECL`, which the agent's backstop reads too.
        const { check::enforce(check::taken(&Claim::of(T::DECL), <A as Provides<C, Way>>::DECL)) };
        (self.provide(call), <A as Supplies<Rest, T, Ways>>::supply(self, call))
    }
}
