//! How a tool's `#[context]` parameters are taken from an agent's fields.
//!
//! `Context`, `Supplies` and `Provides` are not exported, so no other crate can implement them.

use std::marker::PhantomData;
use std::sync::Arc;

use super::check::{self, Claim};
use super::child::{Bottom, Depth, Flag};
use super::{CallInfo, Declared};
use crate::declare::CapabilityDecl;

/// Implemented by `#[capability]`.
pub trait Capability: Send + Sync + 'static {
    const DECL: &'static CapabilityDecl;

    /// Whether it can start an agent that has a `destination`, within `D` levels.
    type Destinations<D: Depth>: Flag;
}

impl<C: Capability + ?Sized> Capability for Arc<C> {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;

    type Destinations<D: Depth> = C::Destinations<D>;
}

/// [`Capability`], with an error that names the tool or the agent that asks for one.
#[diagnostic::on_unimplemented(
    message = "`{Owner}` cannot be given `{Self}`, which is not a capability",
    label = "not declared with `#[capability]`",
    note = "put `#[capability(permissions = \"…\", external_data = …)]` on the type, or on a \
            struct that wraps it",
    note = "a `#[toolset]` is no capability: an agent lists its methods as `tools(field.method)`",
    note = "a `Delegate<A>` is a capability only if `A` has `#[agent(…)]`"
)]
pub trait CapabilityOf<Owner> {
    const DECL: &'static CapabilityDecl;
}

#[diagnostic::do_not_recommend]
impl<C: Capability + ?Sized, Owner> CapabilityOf<Owner> for C {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;
}

/// Asks about a known type without an error if it is no capability. Lookup prefers the inherent
/// constants to those of [`NoCapability`].
pub struct Probe<T: ?Sized, D = Bottom>(PhantomData<(D, T)>);

impl<C: Capability + ?Sized, D: Depth> Probe<C, D> {
    pub const IS_CAPABILITY: bool = true;
    pub const HAS_DESTINATION: bool = <C::Destinations<D> as Flag>::IS_SET;
}

pub trait NoCapability {
    const IS_CAPABILITY: bool = false;
    const HAS_DESTINATION: bool = false;
}

impl<T: ?Sized, D> NoCapability for Probe<T, D> {}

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
pub trait Provides<C: ?Sized, Way> {
    const DECL: &'static CapabilityDecl;

    fn provide<'a>(&'a self, call: &'a CallInfo) -> &'a C;
}

pub struct Direct;
pub struct Shared;
pub struct BuiltIn;

impl<A: Has<C>, C: Capability> Provides<C, Direct> for A {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;

    fn provide<'a>(&'a self, _: &'a CallInfo) -> &'a C {
        self.field()
    }
}

impl<A: Has<Arc<C>>, C: Capability + ?Sized> Provides<C, Shared> for A {
    const DECL: &'static CapabilityDecl = <C as Capability>::DECL;

    fn provide<'a>(&'a self, _: &'a CallInfo) -> &'a C {
        self.field()
    }
}

impl<A> Provides<CallInfo, BuiltIn> for A {
    const DECL: &'static CapabilityDecl = <CallInfo as Capability>::DECL;

    fn provide<'a>(&'a self, call: &'a CallInfo) -> &'a CallInfo {
        call
    }
}

/// Constants report most missing capabilities first, but cannot tell `Repo<A>` from `Repo<B>`.
#[diagnostic::on_unimplemented(
    message = "tool `{T}` takes a capability that agent `{Self}` does not hold",
    label = "has a `#[context]` parameter that no field can fill",
    note = "for each `#[context] x: &T`, give `{Self}` one field of type `T` or `Arc<T>`"
)]
pub trait Supplies<List: Context, T, Ways> {
    fn supply<'a>(&'a self, call: &'a CallInfo) -> List::Refs<'a>;
}

#[diagnostic::do_not_recommend]
impl<A, T> Supplies<Nil, T, ()> for A {
    fn supply<'a>(&'a self, _: &'a CallInfo) {}
}

#[diagnostic::do_not_recommend]
impl<A, C, Rest, T, Way, Ways> Supplies<Cons<C, Rest>, T, (Way, Ways)> for A
where
    A: Provides<C, Way> + Supplies<Rest, T, Ways>,
    C: ?Sized + 'static,
    Rest: Context,
    T: Declared,
{
    fn supply<'a>(&'a self, call: &'a CallInfo) -> (&'a C, Rest::Refs<'a>) {
        // The backstop against a hand-written tool: judged by the handle it is really given, and
        // by `DECL`, which the agent's backstop reads too.
        const { check::enforce(check::taken(&Claim::of(T::DECL), <A as Provides<C, Way>>::DECL)) };
        (self.provide(call), <A as Supplies<Rest, T, Ways>>::supply(self, call))
    }
}
