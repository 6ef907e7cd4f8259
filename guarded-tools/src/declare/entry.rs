//! A tool as a session looks it up, with its types erased.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use serde_json::Value;

use super::context::Info;
use super::{CallInfo, Failure, Produced, Run, ToolInfo};
use crate::input::Node;
use crate::sys::Task;

pub(crate) type ErasedAgent = dyn Any + Send + Sync;

/// Valid input, bound to its tool. Each method calls the user's code, and may panic.
pub(crate) trait Prepared: Send + Sync {
    /// The input as its types print it, which can differ from what they hold.
    fn printed(&self) -> Value;

    /// Whether the input meets the condition of the tool's waiver. True if there is no condition.
    fn meets_waiver(&self) -> bool;

    fn authorize<'a>(&'a self, agent: &'a ErasedAgent, call: Info<'a>) -> Ran<'a, bool>;

    fn preview<'a>(&'a self, agent: &'a ErasedAgent, call: Info<'a>) -> Ran<'a, Option<String>>;

    /// The future owns all that it needs, so it can outlive its caller. Only its polls call the
    /// user's code.
    fn run(
        self: Box<Self>,
        agent: Arc<ErasedAgent>,
        call: Option<Box<CallInfo>>,
    ) -> Task<Result<Produced, Failure>>;
}

pub(super) type Ran<'a, T> = Run<'a, Result<T, Failure>>;

pub(crate) type Input = Box<dyn Prepared>;

/// One tool in agent `A`'s set. Only its constructors can make one.
pub struct Entry<A> {
    pub(crate) registered: Registered,
    pub(super) agent: PhantomData<fn(A)>,
}

/// An [`Entry`] without its agent's type.
#[derive(Clone, Copy)]
pub(crate) struct Registered {
    pub info: ToolInfo,
    pub is_sink: bool,
    /// Whether it does more than read.
    pub has_effect: bool,
    pub executes: bool,
    pub is_contained: bool,
    pub is_sync: bool,
    pub takes_call_info: bool,
    /// Whether it is the session's own `declare_plan`.
    pub declares_plan: bool,
    /// The agent's `accept_risk` reason. Never set for an irreversible tool.
    pub waiver: Option<&'static str>,
    /// The function that limits the waiver, as it is written. [`Prepared::meets_waiver`] calls it.
    pub waiver_condition: Option<&'static str>,
    /// The agent's `allow_permits` reason. Set only for an irreversible tool.
    pub allow_permits: Option<&'static str>,
    /// Takes what `input::check` made of the arguments.
    pub prepare: fn(Node) -> Input,
    /// Both in one step, for arguments that leave no doubt.
    pub direct: fn(&str) -> Option<Input>,
}
