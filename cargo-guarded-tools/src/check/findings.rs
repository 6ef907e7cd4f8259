//! Compares what the tools reach with what they declare.

use std::collections::BTreeMap;

use serde::Serialize;

use super::declared;
use super::rules::{self, Kind, Kinds};
use super::survey::{Chain, Reached, Survey};
use super::targets::Target;
use super::tools::{Label, Toolset};

#[derive(Serialize)]
pub struct Finding<'a> {
    pub reason: &'static str,
    pub level: Level,
    pub message: String,
    /// Absent if the finding is about a toolset, a capability or a target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    pub file: &'a str,
    pub line: u32,
    #[serde(flatten)]
    pub chain: Option<&'a Chain>,
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

pub fn of(survey: &Survey) -> Vec<Finding<'_>> {
    let mut findings = Vec::new();
    for (label, reached) in &survey.tools {
        findings.extend(undeclared(label, reached));
        findings.extend(unused(label, reached));
        findings.extend(unreadable(label, reached));
    }
    findings.extend(unused_by_toolsets(survey));
    findings.extend(undeclared_execute(survey));
    findings.extend(survey.unlinked().map(unlinked));
    findings.extend(survey.unread.iter().filter(|target| target.is_expected).map(unchecked));
    findings
}

fn undeclared<'a>(label: &'a Label, reached: &'a Reached) -> impl Iterator<Item = Finding<'a>> {
    let undeclared = reached.kinds.iter().filter(|(kind, _)| !label.declares(**kind));
    let needed: Kinds =
        undeclared.clone().map(|(kind, _)| kind).chain(&label.ambient).copied().collect();
    let help = format!(
        "do this in a method of a `#[capability]` that the tool takes, or declare `ambient = \"{}\"`",
        rules::listed(&needed)
    );
    undeclared.map(move |(kind, chain)| Finding {
        level: Level::Error,
        kind: Some(*kind),
        chain: Some(chain),
        ..warning("undeclared-reach", label, format!("reaches {kind}"), &help)
    })
}

fn unused<'a>(label: &'a Label, reached: &'a Reached) -> impl Iterator<Item = Finding<'a>> {
    let unused = label.ambient.iter().filter(|kind| !reached.kinds.contains_key(kind));
    unused.map(|kind| unused_kind(label, *kind))
}

fn unused_kind(label: &Label, kind: Kind) -> Finding<'_> {
    let problem = format!("declares `ambient = \"{kind}\"`, and nothing in it reaches that");
    let help = format!("remove `{kind}`, unless it stands for something that the check cannot see");
    Finding { kind: Some(kind), ..warning("unused-ambient", label, problem, &help) }
}

/// A toolset's kind is in use if any of its tools reaches it.
fn unused_by_toolsets(survey: &Survey) -> Vec<Finding<'_>> {
    let mut toolsets: BTreeMap<(&str, &Toolset), (&Label, Kinds)> = BTreeMap::new();
    for (label, reached) in &survey.tools {
        let Some(toolset) = &label.toolset else { continue };
        let declared = || (label, toolset.ambient.clone());
        let (_, unused) = toolsets.entry((&label.file, toolset)).or_insert_with(declared);
        unused.retain(|kind| !reached.kinds.contains_key(kind));
    }
    let mut findings = Vec::new();
    for ((_, Toolset { name, .. }), (first, unused)) in toolsets {
        findings.extend(unused.into_iter().map(|kind| Finding {
            message: format!(
                "toolset `{name}` declares `ambient = \"{kind}\"`, and none of its tools reaches that"
            ),
            tool: None,
            ..unused_kind(first, kind)
        }));
    }
    findings
}

/// Without `execute`, a tool that takes the capability runs programs and nobody is asked.
fn undeclared_execute(survey: &Survey) -> impl Iterator<Item = Finding<'_>> {
    survey.capabilities.iter().filter_map(|(capability, methods)| {
        let (method, _) = methods.iter().find(|(_, kinds)| kinds.contains(&Kind::Process))?;
        let declared = declared::of(capability, &survey.declared).filter(|it| !it.executes)?;
        let name = capability.as_str();
        Some(Finding {
            reason: "undeclared-execute",
            level: Level::Warning,
            message: format!(
                "capability `{name}` reaches process in `{method}`, and has no `execute`"
            ),
            tool: None,
            kind: Some(Kind::Process),
            file: &declared.file,
            line: declared.line,
            chain: None,
            help: "add `execute` to its permissions, or do this without another program".to_owned(),
        })
    })
}

fn unreadable<'a>(label: &'a Label, reached: &'a Reached) -> Option<Finding<'a>> {
    let (function, chain) = reached.unreadable.first_key_value()?;
    let problem = match reached.unreadable.len() - 1 {
        0 => format!("calls `{function}`, which the check cannot see into"),
        more => format!("calls `{function}` and {more} more, which the check cannot see into"),
    };
    let help = "review the call, move it into a capability, or link its library statically";
    Some(Finding { chain: Some(chain), ..warning("unreadable-call", label, problem, help) })
}

fn unlinked(label: &Label) -> Finding<'_> {
    let problem = "is linked into no target that was built, so it was not checked".to_owned();
    let help = "name a target that uses its crate, with `--bin`, `--example` or `--test`";
    warning("unlinked-tool", label, problem, help)
}

fn unchecked(target: &Target) -> Finding<'_> {
    Finding {
        reason: "unchecked-target",
        level: Level::Warning,
        message: format!("{target} was not checked"),
        tool: None,
        kind: None,
        file: target.source.to_str().unwrap_or_default(),
        line: 1,
        chain: None,
        help: target.help(),
    }
}

fn warning<'a>(reason: &'static str, label: &'a Label, problem: String, help: &str) -> Finding<'a> {
    Finding {
        reason,
        level: Level::Warning,
        message: format!("tool `{}` {problem}", label.name),
        tool: Some(&label.name),
        kind: None,
        file: &label.file,
        line: label.line,
        chain: None,
        help: help.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rules::Kind::{Files, Network, Process};
    use crate::check::tools::Entry;

    fn add(survey: &mut Survey, name: &str, own: &[Kind], shared: &[Kind], reaches: &[Kind]) {
        let toolset = Toolset { name: "Set".into(), ambient: shared.iter().copied().collect() };
        let (name, ambient) = (name.to_owned(), own.iter().copied().collect());
        let label = Label { file: "a.rs".into(), line: 1, name, ambient, toolset: Some(toolset) };
        let chain = || Chain { entry: Entry::Body, chain: Vec::new(), symbols: Vec::new() };
        let kinds = reaches.iter().map(|kind| (*kind, chain())).collect();
        survey.tools.insert(label, Reached { kinds, ..Reached::default() });
    }

    #[test]
    fn the_help_keeps_what_is_declared_already() {
        let mut survey = Survey::default();
        add(&mut survey, "a", &[Files], &[], &[Files, Network]);
        let [finding] = &of(&survey)[..] else { panic!() };
        assert_eq!((finding.level, &*finding.message), (Level::Error, "tool `a` reaches network"));
        assert!(finding.help.ends_with("`ambient = \"files, network\"`"));
    }

    #[test]
    fn one_tool_is_enough_to_use_a_toolsets_kind() {
        let mut survey = Survey::default();
        add(&mut survey, "a", &[], &[Files, Process], &[Files]);
        add(&mut survey, "b", &[], &[Files, Process], &[]);
        let [finding] = &of(&survey)[..] else { panic!() };
        assert_eq!(
            (finding.level, finding.kind, finding.tool),
            (Level::Warning, Some(Process), None)
        );
    }
}
