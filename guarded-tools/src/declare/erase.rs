//! From a typed tool to its [`Entry`].

use std::marker::PhantomData;

use serde_json::Value;

use super::context::{Context, Supplies};
use super::entry::Prepared;
use super::waiver::{Always, Condition};
use super::{Agent, CallInfo, Entry, Failure, Input, Produced, Run, Tool, ToolInfo, check};
use crate::input::{self, Arg, Node};

struct Typed<'a, A, T: Tool<C>, C: Context, Ways, W> {
    agent: &'a A,
    input: T::Input,
    choices: PhantomData<fn(C, Ways) -> W>,
}

impl<'a, A, T: Tool<C>, C: Context, Ways, W> Typed<'a, A, T, C, Ways, W> {
    fn new(agent: &'a A, input: T::Input) -> Self {
        Self { agent, input, choices: PhantomData }
    }
}

impl<'a, A, T, C, Ways, W> Prepared<'a> for Typed<'a, A, T, C, Ways, W>
where
    A: Sync + Supplies<C, T, Ways>,
    T: Tool<C>,
    C: Context,
    W: Condition,
{
    fn printed(&self) -> Value {
        self.input.to_json()
    }

    fn meets_waiver(&self) -> bool {
        W::holds(&self.input)
    }

    fn authorize<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<bool, Failure>> {
        T::authorize(self.agent.supply(call), &self.input)
    }

    fn preview<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<Option<String>, Failure>> {
        T::preview(self.agent.supply(call), &self.input)
    }

    fn run<'b>(self: Box<Self>, call: &'b CallInfo) -> Run<'b, Result<Produced, Failure>>
    where
        'a: 'b,
    {
        T::run(self.agent.supply(call), self.input)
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
        Self {
            info: ToolInfo { decl: T::DECL },
            is_sink: T::DECL.is_sink(),
            waiver: if is_waived { waiver } else { None },
            waiver_condition: if is_waived { condition } else { None },
            allow_permits: None,
            prepare: prepare::<A, T, C, Ways, W>,
            direct: |agent, text| {
                Some(input::direct(text, |input| Typed::<A, T, C, Ways, W>::new(agent, input))?)
            },
        }
    }

    pub const fn allowing_permits(self, reason: &'static str) -> Self {
        let is_irreversible = self.info.decl.authority.irreversible;
        Self { allow_permits: if is_irreversible { Some(reason) } else { None }, ..self }
    }
}

fn prepare<A, T, C, Ways, W>(agent: &A, input: Node) -> Input<'_>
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
    Box::new(Typed::<A, T, C, Ways, W>::new(agent, T::Input::build(input)))
}
