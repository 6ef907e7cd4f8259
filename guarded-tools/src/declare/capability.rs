//! The trait of handles, and two ways to ask whether a type has it.

use std::marker::PhantomData;
use std::sync::Arc;

use super::CapabilityDecl;
use super::depth::{Bottom, Depth, Flag};

/// Implemented by `#[capability]`.
pub trait Capability: Send + Sync + 'static {
    const DECL: &'static CapabilityDecl;

    /// Whether it can start an agent that has a way out, within `D` levels.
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
    pub const CAPABILITY: Option<&'static CapabilityDecl> = Some(C::DECL);
    pub const HAS_DESTINATION: bool = <C::Destinations<D> as Flag>::IS_SET;
}

pub trait NoCapability {
    const IS_CAPABILITY: bool = false;
    const CAPABILITY: Option<&'static CapabilityDecl> = None;
    const HAS_DESTINATION: bool = false;
}

impl<T: ?Sized, D> NoCapability for Probe<T, D> {}
