//! From a typed tool to its [`Entry`].

use std::marker::PhantomData;
use std::sync::Arc;

use serde_json::Value;

use super::context::{Context, Info, Supplies};
use super::entry::{ErasedAgent, Prepared, Ran, Registered};
use super::waiver::{Always, Condition};
use super::{Agent, CallInfo, Capability, Entry, Failure, Input, Produced, Tool, ToolInfo, check};
use crate::input::{self, Arg, Node};
use crate::sys::Task;

struct Typed<A, T: Tool<C>, C: Context, Ways, W> {
    input: T::Input,
    choices: PhantomData<fn(A, C, Ways) -> W>,
}

impl<A, T: Tool<C>, C: Context, Ways, W> Typed<A, T, C, Ways, W> {
    fn new(input: T::Input) -> Self {
        Self { input, choices: PhantomData }
    }
}

fn restore<A: Agent>(agent: &ErasedAgent) -> &A {
    agent.downcast_ref().expect("a session gives each tool its own agent")
}

impl<A, T, C, Ways, W> Prepared for Typed<A, T, C, Ways, W>
where
    A: Agent + Supplies<C, T, Ways>,
    T: Tool<C>,
    C: Context,
    Ways: 'static,
    W: Condition,
{
    fn printed(&self) -> Value {
        self.input.to_json()
    }

    fn meets_waiver(&self) -> bool {
        W::holds(&self.input)
    }

    fn authorize<'a>(&'a self, agent: &'a ErasedAgent, call: Info<'a>) -> Ran<'a, bool> {
        T::authorize(restore::<A>(agent).supply(call), &self.input)
    }

    fn preview<'a>(&'a self, agent: &'a ErasedAgent, call: Info<'a>) -> Ran<'a, Option<String>> {
        T::preview(restore::<A>(agent).supply(call), &self.input)
    }

    fn run(
        self: Box<Self>,
        agent: Arc<ErasedAgent>,
        call: Option<Box<CallInfo>>,
    ) -> Task<Result<Produced, Failure>> {
        // With the box made first, the future is built in it and not copied.
        let running = Box::write(Box::new_uninit(), async move {
            T::run(restore::<A>(&*agent).supply(call.as_deref()), self.input).await
        });
        Box::into_pin(running as Box<dyn Future<Output = _> + Send>)
    }
}

impl<A: Agent> Entry<A> {
    pub const fn new<T, C, Ways>(waiver: Option<&'static str>) -> Self
    where
        A: Supplies<C, T, Ways>,
        T: Tool<C>,
        C: Context,
        Ways: 'static,
    {
        Self::conditional::<T, Always, C, Ways>(waiver, None)
    }

    /// An entry whose waiver covers only the calls that meet `W`, which is written as `condition`.
    pub const fn conditional<T, W, C, Ways>(
        waiver: Option<&'static str>,
        condition: Option<&'static str>,
    ) -> Self
    where
        A: Supplies<C, T, Ways>,
        T: Tool<C>,
        W: Condition,
        C: Context,
        Ways: 'static,
    {
        let is_waived = waiver.is_some() && !T::DECL.authority.irreversible;
        let registered = Registered {
            info: ToolInfo { decl: T::DECL },
            is_sink: T::DECL.is_sink(),
            has_effect: T::DECL.has_effect(),
            executes: T::DECL.executes(),
            is_contained: T::DECL.is_contained(),
            is_sync: T::IS_SYNC,
            takes_call_info: check::is_among(CallInfo::DECL, T::DECL.capabilities),
            declares_plan: false,
            waiver: if is_waived { waiver } else { None },
            waiver_condition: if is_waived { condition } else { None },
            allow_permits: None,
            prepare: prepare::<A, T, C, Ways, W>,
            direct: |text| Some(input::direct(text, Typed::<A, T, C, Ways, W>::new)?),
        };
        Self { registered, agent: PhantomData }
    }

    pub const fn allowing_permits(mut self, reason: &'static str) -> Self {
        if self.registered.info.decl.authority.irreversible {
            self.registered.allow_permits = Some(reason);
        }
        self
    }
}

fn prepare<A, T, C, Ways, W>(input: Node) -> Input
where
    A: Agent + Supplies<C, T, Ways>,
    T: Tool<C>,
    C: Context,
    Ways: 'static,
    W: Condition,
{
    // The backstop against hand-written impls. Being generic it fails only a build, so `#[agent]`
    // makes the same checks where `cargo check` sees them.
    const { check::enforce(check::backstop(A::GRANT, A::HELD, T::DECL)) };
    Box::new(Typed::<A, T, C, Ways, W>::new(T::Input::build(input)))
}
