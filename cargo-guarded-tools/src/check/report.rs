//! Prints the findings and the table of capabilities, for people or as JSON.
//!
//! The JSON is one object on each line of standard output:
//!
//! | `reason` | Other keys |
//! |---|---|
//! | `undeclared-reach`, `unused-ambient`, `undeclared-execute`, `unreadable-call`, `unlinked-tool`, `unchecked-target` | `level`, `message`, `help`, `file` and `line`. Where they apply: `tool`, `kind`, `entry`, `chain`, and `symbols`, which is the chain with nothing left out |
//! | `checked-tool` | `tool`, `file`, `line`, `reaches` |
//! | `skipped-target` | `package`, `kind`, `target`, `file` and `required_features` of a target that no option names |
//! | `capability` | `capability`, and `methods` with what each reaches |
//! | `check-finished` | The counts `tools`, `errors` and `warnings` |

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use super::findings::{Finding, Level};
use super::rules::{self, Kinds};
use super::survey::Survey;
use super::targets::Target;
use super::tools::Entry;

pub fn human(out: &mut impl Write, survey: &Survey, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        write_finding(out, finding)?;
    }
    let [tools, errors, warnings] = counts(survey, findings)
        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    writeln!(out, "Checked {tools}: {errors}, {warnings}.")?;
    let unasked: Vec<_> = unasked(survey).map(Target::to_string).collect();
    if !unasked.is_empty() {
        writeln!(out, "Not checked, since no option names them: {}.", unasked.join(", "))?;
    }
    write_table(out, survey)
}

/// One object on each line, told apart by `reason`, as cargo's own messages are.
pub fn json(out: &mut impl Write, survey: &Survey, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        writeln!(out, "{}", json!(finding))?;
    }
    for (label, reached) in &survey.tools {
        let reaches: Vec<_> = reached.kinds.keys().collect();
        let (tool, file, line) = (&label.name, &label.file, label.line);
        let checked = json!({"reason": "checked-tool", "tool": tool, "file": file, "line": line, "reaches": reaches});
        writeln!(out, "{checked}")?;
    }
    for target in unasked(survey) {
        let mut skipped = json!(target);
        skipped["reason"] = json!("skipped-target");
        writeln!(out, "{skipped}")?;
    }
    for (capability, methods) in &survey.capabilities {
        let name = capability.as_str();
        writeln!(
            out,
            "{}",
            json!({"reason": "capability", "capability": name, "methods": methods})
        )?;
    }
    let [tools, errors, warnings] = counts(survey, findings).map(|(count, _)| count);
    writeln!(
        out,
        "{}",
        json!({"reason": "check-finished", "tools": tools, "errors": errors, "warnings": warnings})
    )
}

fn unasked(survey: &Survey) -> impl Iterator<Item = &Target> {
    survey.unread.iter().filter(|target| !target.is_expected)
}

fn counts(survey: &Survey, findings: &[Finding]) -> [(usize, &'static str); 3] {
    let errors = findings.iter().filter(|finding| finding.level == Level::Error).count();
    [(survey.tools.len(), "tool"), (errors, "error"), (findings.len() - errors, "warning")]
}

fn write_finding(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let level = if finding.level == Level::Error { "error" } else { "warning" };
    writeln!(out, "{level}: {}", finding.message)?;
    writeln!(out, "  --> {}:{}", finding.file, finding.line)?;
    if let (Some(tool), Some(chain)) = (finding.tool, finding.chain) {
        let entry =
            if chain.entry == Entry::Body { String::new() } else { format!(" ({})", chain.entry) };
        writeln!(out, "   = {tool}{entry} → {}", chain.chain.join(" → "))?;
    }
    writeln!(out, "   = help: {}\n", finding.help)
}

/// A row has the methods of one capability that reach the same kinds.
fn write_table(out: &mut impl Write, survey: &Survey) -> io::Result<()> {
    if survey.capabilities.is_empty() {
        return Ok(());
    }
    let mut rows = vec![("Capability", "Reaches".to_owned(), "Methods".to_owned())];
    for (capability, methods) in &survey.capabilities {
        let mut groups: BTreeMap<&Kinds, Vec<&str>> = BTreeMap::new();
        methods.iter().for_each(|(name, kinds)| groups.entry(kinds).or_default().push(name));
        if groups.is_empty() {
            rows.push((capability.as_str(), "-".to_owned(), "(none is linked)".to_owned()));
        }
        for (kinds, names) in groups.into_iter().rev() {
            let reaches =
                if kinds.is_empty() { "nothing".to_owned() } else { rules::listed(kinds) };
            rows.push((capability.as_str(), reaches, names.join(", ")));
        }
    }
    let first = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or_default();
    let second = rows.iter().map(|row| row.1.len()).max().unwrap_or_default();
    writeln!(out)?;
    rows.iter().try_for_each(|(name, reaches, methods)| {
        writeln!(out, "{name:first$}  {reaches:second$}  {methods}")
    })
}
