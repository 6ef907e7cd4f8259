//! A tool as a session looks it up, with its types erased.

use serde_json::Value;

use super::{CallInfo, Failure, Produced, Run, ToolInfo};
use crate::input::Node;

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
