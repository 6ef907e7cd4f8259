//! A human's yes, given in advance and bounded.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::request::ApprovalRequest;
use crate::digest::Digest;
use crate::rules::Allowance;
use crate::sys::clock;

/// Approves a bounded set of calls in advance. A call that fits runs without a question.
///
/// ```
/// use guarded_tools::Permit;
///
/// let checks = Permit::new("run_command").one_of("command", ["cargo test", "cargo check"]).by("ada");
/// let edits = Permit::new("write_file").under("path", "src").times(50).by("ada");
/// let refunds = Permit::new("refund")
///     .at_most("cents", 5_000)
///     .total("cents", 20_000)
///     .any("pay_to")
///     .times(10)
///     .by("finance");
/// ```
///
/// Give it with [`Session::permit`](crate::Session::permit) or
/// [`Decision::permit`](crate::Decision::permit). It ends when its time or its uses run out, or
/// when its tool's declaration changes. A `Permit` also describes a step of a
/// [`plan`](crate::Session::plan).
///
/// An argument is named by its path, such as `cents` or `order.lines[].sku`, where `[]` is
/// optional. Conditions see the validated values, with defaults. Every condition must hold, for
/// every item of a list. An absent value, an empty list or another enum variant meets only
/// [`any`](Self::any) or [`absent`](Self::absent).
///
/// # Rules
///
/// - It has a [`by`](Self::by), or its decision has one. Its tool and arguments exist.
/// - Every destination has a condition or `any`. If the tool has `execute` or is irreversible,
///   every argument does. An `open` argument takes only `any` or `absent`.
/// - For an irreversible tool, the agent has `allow_permits` and the permit has
///   [`times`](Self::times).
/// - A prefix is more than an empty string or a URL's scheme. The permit takes at most 64 KiB.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Permit {
    pub(crate) tool: String,
    pub(super) like: Option<ApprovalRequest>,
    pub(super) terms: Vec<(String, Term)>,
    pub(super) times: Option<u32>,
    pub(super) lasts: Option<Duration>,
    pub(super) by: Option<String>,
}

/// A condition as it was written, before it is checked against the tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Term {
    OneOf(Vec<Value>),
    Under(String),
    AtMost(Value),
    Total(Value),
    Any,
    Absent,
}

impl Permit {
    /// A permit for the tool of this name, for an hour.
    pub fn new(tool: impl Into<String>) -> Self {
        Self {
            tool: tool.into(),
            like: None,
            terms: Vec::new(),
            times: None,
            lasts: None,
            by: None,
        }
    }

    /// A permit for the request's tool, with the same value for every argument that is not
    /// `#[arg(free)]`. If you add a condition on an argument, it replaces that requirement.
    ///
    /// For an irreversible tool, the preview must be the same too, and the permit has one use
    /// unless you set [`times`](Self::times). It is invalid if the tool's declaration has changed
    /// since the request, or if its decision has an [edit](crate::Decision::edit) that does not fit
    /// it.
    pub fn like(request: &ApprovalRequest) -> Self {
        Self { like: Some(request.clone()), ..Self::new(&request.0.tool) }
    }

    /// The argument is exactly one of these strings, numbers or booleans.
    pub fn one_of(
        self,
        argument: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        self.with(argument, Term::OneOf(values.into_iter().map(Into::into).collect()))
    }

    /// The argument is this path or URL, or continues it after a `/`. A leading `./` is ignored.
    ///
    /// A value does not fit if a segment starts with `..`, if it has a backslash or a control
    /// character, or if it has a percent-encoded dot, slash, backslash or `%`. For a tool with
    /// `execute`, it must be one word with no shell syntax. Only the text is checked, so the
    /// capability must handle links and redirects.
    pub fn under(self, argument: impl Into<String>, prefix: impl Into<String>) -> Self {
        self.with(argument, Term::Under(prefix.into()))
    }

    /// The argument is a number from 0 to `limit`, which is an integer or a float.
    pub fn at_most(self, argument: impl Into<String>, limit: impl Into<Value>) -> Self {
        self.with(argument, Term::AtMost(limit.into()))
    }

    /// The argument adds up to at most `limit`, over all calls and over a list's items. A negative
    /// value does not fit. Floats add up as decimals, so three times 0.1 fit a total of 0.3.
    pub fn total(self, argument: impl Into<String>, limit: impl Into<Value>) -> Self {
        self.with(argument, Term::Total(limit.into()))
    }

    /// The argument, with all its parts, may have any value or none.
    pub fn any(self, argument: impl Into<String>) -> Self {
        self.with(argument, Term::Any)
    }

    /// The argument is left out, or is an empty list.
    pub fn absent(self, argument: impl Into<String>) -> Self {
        self.with(argument, Term::Absent)
    }

    /// How many calls may run. A use is counted atomically when a call starts, even if it then
    /// fails.
    pub fn times(self, uses: u32) -> Self {
        Self { times: Some(uses), ..self }
    }

    /// How long the permit lasts, by the wall clock. The default is one hour. A step of a plan
    /// cannot have this.
    pub fn lasts(self, duration: Duration) -> Self {
        Self { lasts: Some(duration), ..self }
    }

    /// Who gives the permit. The observer gets this with each use. In a decision, the default is
    /// the decision's [`by`](crate::Decision::by).
    pub fn by(self, who: impl Into<String>) -> Self {
        Self { by: Some(who.into()), ..self }
    }

    /// The permit as part of a decision by `who`.
    pub(crate) fn or_by(&self, who: Option<&str>) -> Self {
        Self { by: self.by.as_deref().or(who).map(str::to_owned), ..self.clone() }
    }

    fn with(mut self, argument: impl Into<String>, term: Term) -> Self {
        self.terms.push((argument.into(), term));
        self
    }
}

/// An active permit, with what is left of it. Its `Display` is one line for a person.
#[derive(Clone)]
pub struct PermitInfo {
    pub(crate) id: String,
    pub(crate) by: String,
    pub(crate) expires_at_ms: u64,
    /// The permit ends when its tool's declaration is no longer this one.
    pub(crate) declaration: Digest,
    /// The path of the type of its agent, unless that has a `name` of its own.
    pub(crate) agent: Option<String>,
    pub(crate) allowance: Allowance,
}

impl PermitInfo {
    /// What [`revoke`](crate::Session::revoke) takes.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.allowance.tool
    }

    /// Who gave it.
    pub fn by(&self) -> &str {
        &self.by
    }

    /// What is left of [`times`](Permit::times), if the permit has that.
    pub fn uses_left(&self) -> Option<u32> {
        self.allowance.uses_left
    }

    /// The number that is left of this argument's [`total`](Permit::total), if it has one.
    pub fn total_left(&self, argument: &str) -> Option<Value> {
        let totals = self.allowance.totals.iter().filter(|total| names(argument, &total.path));
        totals.map(|total| total.left).min().map(|left| left.to_json())
    }

    /// When it ends.
    pub fn expires_at(&self) -> SystemTime {
        clock::time(self.expires_at_ms)
    }

    /// Whether it holds for a tool of this declaration in an agent of this type.
    ///
    /// Two types of one name can open each other's sessions, and their tools can be declared alike.
    /// An agent with a `name` says that it is the one that had the name before.
    pub(crate) fn stands(&self, declaration: Digest, agent: Option<&str>, now: u64) -> bool {
        let is_namesake = self.agent.as_deref().zip(agent).is_some_and(|(own, other)| own != other);
        self.declaration == declaration && !is_namesake && self.expires_at_ms > now
    }
}

/// Whether `name` is `path`, with or without its `[]`.
pub(super) fn names(name: &str, path: &str) -> bool {
    name.replace("[]", "") == path.replace("[]", "")
}

impl fmt::Display for PermitInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.allowance.describe(true))
    }
}

impl fmt::Debug for PermitInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PermitInfo")
            .field("id", &self.id)
            .field("by", &self.by)
            .field("allows", &self.to_string())
            .field("expires_at", &self.expires_at())
            .finish()
    }
}
