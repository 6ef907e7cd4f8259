//! A tool's constants, which need none of its context types.

use super::{ToolDecl, check, is_way_out};
use crate::input::Shape;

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

    const IS_WAY_OUT: bool = is_way_out(Self::INPUT, Self::DECL.ambient, Self::DECL.toolset);
}
