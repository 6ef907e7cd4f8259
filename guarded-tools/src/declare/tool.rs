//! A tool's code, with its types.

use super::context::{Context, Refs};
use super::{Declared, Failure, Nil, Produced, Run, ToolDecl, check};
use crate::input::Arg;

/// Implemented by `#[tool]`. `C` lists the context types: the tool never sees the agent.
///
/// `C` is a parameter because an associated type could not name a private capability.
pub trait Tool<C: Context>: Declared {
    type Input: Arg;

    /// Whether the function does all its work when it is called.
    const IS_SYNC: bool = false;

    fn run<'a>(
        context: C::Refs<'a>,
        input: Self::Input,
    ) -> impl Future<Output = Result<Produced, Failure>> + Send;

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

    async fn run<'a>((): Refs<'a, Nil>, _: bool) -> Result<Produced, Failure> {
        unreachable!("an agent that lists a plain function does not compile")
    }
}
