//! From a typed tool to the type-erased entry that a session looks up.

use std::marker::PhantomData;
use std::pin::Pin;

use serde_json::Value;

use super::context::{Context, Supplies};
use super::waiver::{Always, Condition};
use super::{Agent, CallInfo, Failure, Nil, Produced, ToolDecl, ToolInfo, check};
use crate::input::{self, Arg, Node, Shape};

/// Work that is done already, or a future. Sync functions pay for no allocation.
pub enum Run<'a, T> {
    Now(T),
    Later(Pin<Box<dyn Future<Output = T> + Send + 'a>>),
}

impl<'a, T> Run<'a, T> {
    pub fn later(future: impl Future<Output = T> + Send + 'a) -> Self {
        Self::Later(Box::pin(future))
    }
}

/// Implemented by `#[tool]`, on a struct that shares the function's name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    label = "not declared with `#[tool]`",
    note = "`tools(…)` lists functions that have `#[tool(…)]` on them"
)]
pub trait Declared: 'static {
    const DECL: &'static ToolDecl;

    const CLAIM: &'static check::Claim = &check::Claim::of(Self::DECL);

    /// Apart from `DECL`, which depends on this if the tool can start its own agent.
    const INPUT: &'static Shape = Self::DECL.input;
}

/// Implemented by `#[tool]`. `C` lists the context types: the tool never sees the agent.
///
/// `C` is a parameter because an associated type could not name a private capability.
pub trait Tool<C: Context>: Declared {
    type Input: Arg;

    fn run<'a>(context: C::Refs<'a>, input: Self::Input) -> Run<'a, Result<Produced, Failure>>;

    fn authorize<'a>(_: C::Refs<'a>, _: &'a Self::Input) -> Run<'a, Result<bool, Failure>> {
        Run::Now(Ok(true))
    }

    fn preview<'a>(_: C::Refs<'a>, _: &'a Self::Input) -> Run<'a, Result<Option<String>, Failure>> {
        Run::Now(Ok(None))
    }
}

/// What the name of a plain function in `tools(…)` resolves to, so that we can word the error.
pub struct NotATool;

impl Declared for NotATool {
    const DECL: &'static ToolDecl = &ToolDecl { name: check::NOT_A_TOOL, ..ToolDecl::BROKEN };
}

impl Tool<Nil> for NotATool {
    type Input = bool;

    fn run<'a>((): (), _: bool) -> Run<'a, Result<Produced, Failure>> {
        unreachable!("an agent that lists a plain function does not compile")
    }
}

/// Valid input, bound to its tool and agent. Each method calls the user's code, and may panic.
pub(crate) trait Prepared<'a>: Send + Sync {
    /// The input as its types print it, which can differ from what they hold.
    fn printed(&self) -> Value;

    /// Whether the input meets the condition of the tool's waiver. True if there is no condition.
    fn meets_waiver(&self) -> bool;

    fn authorize<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<bool, Failure>>;

    fn preview<'b>(&'b self, call: &'b CallInfo) -> Run<'b, Result<Option<String>, Failure>>;

    fn run<'b>(self: Box<Self>, call: &'b CallInfo) -> Run<'b, Result<Produced, Failure>>
    where
        'a: 'b;
}

pub(crate) type Input<'a> = Box<dyn Prepared<'a> + 'a>;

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

/// One tool in agent `A`'s set. Only its constructors can make one.
pub struct Entry<A> {
    pub(crate) info: ToolInfo,
    pub(crate) is_sink: bool,
    /// The agent's `accept_risk` reason. Never set for an irreversible tool.
    pub(crate) waiver: Option<&'static str>,
    /// The function that limits the waiver, as it is written. [`Prepared::meets_waiver`] calls it.
    pub(crate) waiver_condition: Option<&'static str>,
    /// The agent's `allow_permits` reason. Set only for an irreversible tool.
    pub(crate) allow_permits: Option<&'static str>,
    /// Takes what `input::check` made of the arguments.
    pub(crate) prepare: fn(&A, Node) -> Input<'_>,
    /// Both in one step, for arguments that leave no doubt.
    pub(crate) direct: for<'a> fn(&'a A, &str) -> Option<Input<'a>>,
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
