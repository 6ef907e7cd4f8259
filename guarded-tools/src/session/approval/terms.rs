//! Checks a permit, or a step of a plan, against its tool's declaration.
//!
//! The errors name only what the tool declares, since those about a step can go to the model.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::permit::{Permit, PermitInfo, Term, names};
use crate::digest::Digest;
use crate::input::{self, Argument, ArgumentKind};
use crate::session::rules::{Allowance, Amount, Condition, Prefix, Test, Total};
use crate::sys::{clock, random_id};
use crate::{ToolInfo, Verb};

/// A permit is kept in the session's record, which every call reads.
const MAX_PERMIT_BYTES: usize = 64 << 10;

impl Permit {
    /// The permit as it will stand. `allowed` says whether the agent has `allow_permits` for `tool`.
    pub(in crate::session) fn grant(
        &self,
        tool: ToolInfo,
        declaration: Digest,
        allowed: bool,
    ) -> Result<PermitInfo, String> {
        let name = tool.name();
        let by = self.by.clone().filter(|by| !by.trim().is_empty());
        let by = by.ok_or("it does not say who gives it; add `.by(…)`")?;
        if tool.irreversible() && !allowed {
            return Err(format!(
                "`{name}` is irreversible, and its agent does not say `allow_permits({name} = \"why\")`"
            ));
        }
        let mut allowance = self.step(tool)?;
        if tool.irreversible() && allowance.uses_left.is_none() {
            let once = self.like.is_some().then_some(1);
            allowance.uses_left =
                Some(once.ok_or(format!("`{name}` is irreversible; add `.times(…)`"))?);
        }
        if self.terms.iter().any(|(_, term)| *term == Term::OneOf(Vec::new())) {
            return Err("`one_of` has no values; `absent` is for an argument left out".to_owned());
        }
        self.leaves_nothing_unsaid(tool)?;
        if allowance.describe(true).len() + by.len() > MAX_PERMIT_BYTES {
            return Err(format!("its values take more than {MAX_PERMIT_BYTES} bytes"));
        }
        let expires_at_ms = clock::after(self.lasts);
        Ok(PermitInfo { id: random_id(), by, expires_at_ms, declaration, allowance })
    }

    /// The permit as a step of a plan, which may leave any argument open.
    pub(in crate::session) fn step(&self, tool: ToolInfo) -> Result<Allowance, String> {
        if self.times == Some(0) {
            return Err("`times` must be at least 1".to_owned());
        }
        let leaves = Leaves::of(tool);
        let (mut conditions, mut totals) = (Vec::new(), Vec::new());
        for (name, term) in &self.terms {
            let mut add = |leaf: &Argument, test| {
                conditions.push(Condition { path: leaf.path.clone(), test });
            };
            match term {
                Term::Any => _ = leaves.within(name)?,
                Term::OneOf(values) if !values.is_empty() => {
                    let leaf = leaves.one(name)?;
                    add(leaf, one_of(leaf, values)?);
                }
                Term::OneOf(_) | Term::Absent => {
                    leaves.within(name)?.into_iter().for_each(|leaf| add(leaf, Test::Absent));
                }
                Term::Under(prefix) => {
                    let leaf = leaves.one(name)?;
                    add(leaf, under(leaf, prefix)?);
                }
                Term::AtMost(limit) => {
                    let leaf = leaves.one(name)?;
                    add(leaf, Test::AtMost(amount(leaf, limit)?));
                }
                Term::Total(limit) => {
                    let leaf = leaves.one(name)?;
                    totals.push(Total { path: leaf.path.clone(), left: amount(leaf, limit)? });
                }
            }
        }
        let exactly = self.like.clone().filter(|_| needs_every_argument(tool)).map(Arc::new);
        if let (Some(like), None) = (&self.like, &exactly) {
            conditions.extend(leaves.same_destinations(like));
        }
        let tool = tool.name().to_owned();
        Ok(Allowance {
            tool,
            exactly,
            conditions: conditions.into(),
            uses_left: self.times,
            totals,
        })
    }

    /// Silence is not consent: each argument that matters has a condition or `any`.
    fn leaves_nothing_unsaid(&self, tool: ToolInfo) -> Result<(), String> {
        if self.like.is_some() {
            return Ok(());
        }
        let leaves = Leaves::of(tool);
        let mut said = BTreeSet::new();
        for (name, _) in &self.terms {
            said.extend(leaves.within(name)?.into_iter().map(|leaf| &leaf.path));
        }
        let (every, why) = match needs_every_argument(tool) {
            true => (true, "the tool executes or is irreversible, so every argument"),
            false => (false, "every destination"),
        };
        let unsaid = |leaf: &&Argument| (every || leaf.destination) && !said.contains(&leaf.path);
        match list(leaves.all.iter().filter(unsaid)) {
            unsaid if unsaid.is_empty() => Ok(()),
            unsaid => Err(format!("it says nothing of {unsaid}; {why} needs a condition or `any`")),
        }
    }
}

fn needs_every_argument(tool: ToolInfo) -> bool {
    tool.irreversible() || tool.permissions().iter().any(|held| held.verb() == Verb::Execute)
}

/// A tool's leaf arguments.
pub(crate) struct Leaves {
    tool: ToolInfo,
    all: Vec<Argument>,
}

impl Leaves {
    pub fn of(tool: ToolInfo) -> Self {
        Self { tool, all: input::arguments(tool.decl.input) }
    }

    /// The leaf of this name, for a condition on its value.
    pub fn one(&self, name: &str) -> Result<&Argument, String> {
        match self.all.iter().find(|leaf| names(name, &leaf.path)) {
            Some(Argument { path, kind: ArgumentKind::Open, .. }) => {
                Err(format!("`{path}` is open, so it takes only `any` or `absent`"))
            }
            Some(leaf) => Ok(leaf),
            None => Err(format!("name one of the argument's parts: {}", list(self.within(name)?))),
        }
    }

    /// The leaf of this name, or all the leaves of the object or enum of this name.
    fn within(&self, name: &str) -> Result<Vec<&Argument>, String> {
        let name = name.replace("[]", "");
        let is_within = |leaf: &&Argument| {
            let path = leaf.path.replace("[]", "");
            path.strip_prefix(&name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '(']))
        };
        let found: Vec<_> = self.all.iter().filter(is_within).collect();
        let tool = self.tool.name();
        match (found.is_empty(), self.all.is_empty()) {
            (false, _) => Ok(found),
            (true, true) => Err(format!("`{tool}` has no arguments")),
            (true, false) => Err(format!("`{tool}` has only the arguments {}", list(&self.all))),
        }
    }

    fn same_destinations(&self, like: &Value) -> impl Iterator<Item = Condition> {
        self.all.iter().filter(|leaf| leaf.destination).map(|leaf| {
            let values = input::values_at(self.tool.decl.input, like, &leaf.path);
            Condition { path: leaf.path.clone(), test: Test::same(&values) }
        })
    }
}

fn list<'a>(leaves: impl IntoIterator<Item = &'a Argument>) -> String {
    leaves.into_iter().map(|leaf| format!("`{}`", leaf.path)).collect::<Vec<_>>().join(", ")
}

fn one_of(leaf: &Argument, values: &[Value]) -> Result<Test, String> {
    let is_scalar = |value: &Value| value.is_boolean() || value.is_number() || value.is_string();
    let (fits, takes): (&dyn Fn(&Value) -> bool, _) = match &leaf.kind {
        ArgumentKind::Bool => (&Value::is_boolean, "`true` or `false`".to_owned()),
        ArgumentKind::Integer => (&|v| v.is_u64() || v.is_i64(), "whole numbers".to_owned()),
        ArgumentKind::Float => (&Value::is_number, "numbers".to_owned()),
        ArgumentKind::Text => (&Value::is_string, "strings".to_owned()),
        ArgumentKind::Choice(names) => {
            (&|v| names.iter().any(|name| v == name), format!("only {}", names.join(", ")))
        }
        ArgumentKind::Mixed | ArgumentKind::Open => {
            (&is_scalar, "strings, numbers or booleans".to_owned())
        }
    };
    match values.iter().all(fits) {
        true => Ok(Test::OneOf(values.to_vec())),
        false => Err(format!("`one_of` on `{}` takes {takes}", leaf.path)),
    }
}

fn under(leaf: &Argument, prefix: &str) -> Result<Test, String> {
    let path = &leaf.path;
    if !matches!(leaf.kind, ArgumentKind::Text | ArgumentKind::Mixed) {
        return Err(format!("`under` is for a path or a URL, and `{path}` is not a free string"));
    }
    Prefix::new(prefix).map(Test::Under).map_err(|why| format!("the prefix for `{path}` {why}"))
}

fn amount(leaf: &Argument, limit: &Value) -> Result<Amount, String> {
    let path = &leaf.path;
    if !matches!(leaf.kind, ArgumentKind::Integer | ArgumentKind::Float | ArgumentKind::Mixed) {
        return Err(format!("`at_most` and `total` are for numbers, and `{path}` is not one"));
    }
    Amount::of(limit)
        .ok_or_else(|| format!("the limit for `{path}` must be a number from 0 to 1e20"))
}
