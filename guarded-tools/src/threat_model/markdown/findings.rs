//! The last step: each rule that found anything, told once, with its tools.

use std::collections::BTreeMap;

use super::escape::{Blocks, table};
use crate::threat_model::document::Document;
use crate::threat_model::findings::{self, Group, Severity};
use crate::threat_model::words::{code, codes, several};

pub(super) fn section(model: &Document) -> Blocks {
    if model.findings.is_empty() {
        return vec!["No findings.".to_owned()];
    }
    let rows = findings::by_rule(&model.findings).into_iter().map(|group| {
        let severity = match group.severity {
            Severity::High => "**high**",
            other => other.as_str(),
        };
        [severity.to_owned(), places(&group), group.sentence().to_owned(), mends(&group)]
    });
    vec![table(["Severity", "Where", "Finding", "Mend"], rows)]
}

/// Mends name no tool, so a rule has only a few.
fn mends(group: &Group) -> String {
    let mut mends = Vec::new();
    for finding in &group.findings {
        if !mends.contains(&finding.mend.as_str()) {
            mends.push(finding.mend.as_str());
        }
    }
    mends.join("<br>")
}

/// Each tool with its subjects. Findings that are less severe than the row follow under a label.
fn places(group: &Group) -> String {
    let lines = Severity::ALL.into_iter().filter_map(|level| {
        let mut subjects = BTreeMap::<_, Vec<_>>::new();
        for finding in group.findings.iter().filter(|finding| finding.severity == level) {
            subjects.entry(finding.tool.as_ref()).or_default().extend(&finding.subject);
        }
        let places = subjects.into_iter().map(|(tool, subjects)| {
            let place = tool.map_or_else(|| "the agent".to_owned(), code);
            // A lone finding's message names its subject.
            match subjects.is_empty() || group.findings.len() == 1 {
                true => place,
                false if level == Severity::Low => format!("{place} ({})", several(subjects)),
                false => format!("{place} ({})", codes(subjects)),
            }
        });
        let places = places.reduce(|all, place| all + ", " + &place)?;
        Some(if level == group.severity {
            places
        } else {
            format!("*{}:* {places}", level.as_str())
        })
    });
    lines.collect::<Vec<_>>().join("<br>")
}
