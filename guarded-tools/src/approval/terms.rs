//! Checks a permit, or a step of a plan, against its tool's declaration.
//!
//! The errors name only what the tool declares, since those about a step can go to the model.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::leaves::{Leaves, list};
use super::permit::{Permit, PermitInfo, Term};
use super::request::ApprovalRequest;
use crate::contain::catch;
use crate::digest::Digest;
use crate::input::{self, Argument, ArgumentKind};
use crate::rules::{Allowance, Amount, Arguments, Condition, Prefix, Test, Total};
use crate::sys::{clock, random_id};
use crate::{ToolInfo, Verb};

/// A permit is kept in the session's record, which every call reads.
const MAX_PERMIT_BYTES: usize = 64 << 10;
const DEFAULT_LIFE: Duration = Duration::from_secs(60 * 60);

impl Permit {
    /// The permit as it will stand. `allowed` says whether the agent has `allow_permits` for `tool`,
    /// and `agent` is what [`PermitInfo::stands`] takes.
    pub(crate) fn grant(
        &self,
        tool: ToolInfo,
        declaration: Digest,
        allowed: bool,
        agent: Option<&str>,
    ) -> Result<PermitInfo, String> {
        let name = tool.name();
        let by = self.by.clone().filter(|by| !by.trim().is_empty());
        let by = by.ok_or("it does not say who gives it; add `.by(…)`")?;
        if tool.irreversible() && !allowed {
            return Err(format!(
                "`{name}` is irreversible, and its agent does not say `allow_permits({name} = \"why\")`"
            ));
        }
        let mut allowance = self.allowance(tool)?;
        if tool.irreversible() {
            let uses = self.times.or(self.like.as_ref().map(|_| 1));
            allowance.uses_left =
                Some(uses.ok_or(format!("`{name}` is irreversible; add `.times(…)`"))?);
            let preview = self.like.as_ref().and_then(|like| like.raw_preview());
            allowance.preview = preview.map(Into::into);
        }
        if self.terms.iter().any(|(_, term)| *term == Term::OneOf(Vec::new())) {
            return Err("`one_of` has no values; `absent` is for an argument left out".to_owned());
        }
        self.leaves_nothing_unsaid(tool)?;
        if allowance.describe(true).len() + by.len() > MAX_PERMIT_BYTES {
            return Err(format!("its values take more than {MAX_PERMIT_BYTES} bytes"));
        }
        let expires_at_ms = clock::after(self.lasts.unwrap_or(DEFAULT_LIFE));
        let agent = agent.map(str::to_owned);
        Ok(PermitInfo { id: random_id(), by, expires_at_ms, declaration, agent, allowance })
    }

    /// The permit as a step of a plan. A step may leave any argument open, but one that limits a
    /// destination rules out those of which it says nothing.
    pub(crate) fn step(&self, tool: ToolInfo) -> Result<Allowance, String> {
        if self.lasts.is_some() {
            return Err("a step cannot have `lasts`; a plan stands until it is replaced".to_owned());
        }
        let (mut step, leaves) = (self.allowance(tool)?, Leaves::of(tool));
        let is_destination =
            |path: &str| leaves.all.iter().any(|leaf| leaf.destination && leaf.path == path);
        if self.like.is_some() || !step.needed().any(is_destination) {
            return Ok(step);
        }
        let is_unavoidable = |leaf: &&Argument| match &leaf.omitted_with {
            Some(part) => {
                step.needed().any(|path| input::is_within(path, part) && !is_rival(leaf, path))
            }
            None => true,
        };
        let others = leaves.all.iter().filter(|leaf| step.is_other_destination(leaf));
        let unsaid = list(others.filter(is_unavoidable));
        if !unsaid.is_empty() {
            return Err(format!(
                "it limits one destination and says nothing of {unsaid}; add a condition or `any`"
            ));
        }
        step.no_other_destination = true;
        Ok(step)
    }

    /// Whether this is a `like` that goes against an edit of `request`. `granted` is what it became.
    ///
    /// Such a permit would let the very arguments run that the human has just replaced.
    pub(crate) fn undoes_edit(
        &self,
        granted: &PermitInfo,
        request: &ApprovalRequest,
        edited: &Arguments,
    ) -> bool {
        let Some(like) = self.like.as_ref().filter(|like| like.0.tool == request.0.tool) else {
            return false;
        };
        let fits = |arguments: &Arguments| granted.allowance.after(arguments).is_ok();
        let replaced = Arguments { shape: edited.shape, json: request.0.arguments.clone().into() };
        (like.0.arguments == request.0.arguments || fits(&replaced)) && !fits(edited)
    }

    fn allowance(&self, tool: ToolInfo) -> Result<Allowance, String> {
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
                    add(leaf, under(leaf, prefix, executes(tool))?);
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
        let except: BTreeSet<_> =
            self.terms.iter().map(|(name, _)| name.replace("[]", "")).collect();
        let except: Arc<[_]> = except.into_iter().collect();
        let exactly = self.like.as_ref().map(|like| pins(like, tool, &except)).transpose()?;
        Ok(Allowance {
            tool: self.tool.clone(),
            exactly,
            except,
            no_other_destination: false,
            preview: None,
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
        let (every, why) = match tool.irreversible() || executes(tool) {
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

/// The request's arguments mean what they did only while the tool is declared as it was.
fn pins(like: &ApprovalRequest, tool: ToolInfo, except: &[String]) -> Result<Arc<Value>, String> {
    if catch(|| Digest::of_declaration(tool)).ok() != Some(like.0.binding.declaration) {
        return Err(format!("`{}` has changed since the request that it is like", tool.name()));
    }
    Ok(input::pinned(tool.decl.input, &like.0.arguments, except).into())
}

/// Whether `leaf` is the scalar of a union, and `path` lies in another variant of it.
fn is_rival(leaf: &Argument, path: &str) -> bool {
    input::is_within(path, &leaf.path)
}

fn executes(tool: ToolInfo) -> bool {
    tool.permissions().iter().any(|held| held.verb() == Verb::Execute)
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

fn under(leaf: &Argument, prefix: &str, executes: bool) -> Result<Test, String> {
    let path = &leaf.path;
    if !matches!(leaf.kind, ArgumentKind::Text | ArgumentKind::Mixed) {
        return Err(format!("`under` is for a path or a URL, and `{path}` is not a free string"));
    }
    Prefix::new(prefix, executes)
        .map(Test::Under)
        .map_err(|why| format!("the prefix for `{path}` {why}"))
}

fn amount(leaf: &Argument, limit: &Value) -> Result<Amount, String> {
    let path = &leaf.path;
    if !matches!(leaf.kind, ArgumentKind::Integer | ArgumentKind::Float | ArgumentKind::Mixed) {
        return Err(format!("`at_most` and `total` are for numbers, and `{path}` is not one"));
    }
    Amount::of(limit)
        .ok_or_else(|| format!("the limit for `{path}` must be a number from 0 to 1e20"))
}
