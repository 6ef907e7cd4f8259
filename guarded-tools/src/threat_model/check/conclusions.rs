//! Where a file's chains and findings are not those of today's rules, in words.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::changes::Changes;
use super::changes::Effect::{Narrows, Other, Widens};
use crate::threat_model::chains::{self, Chain, ChainKind};
use crate::threat_model::document::Document;
use crate::threat_model::findings::Finding;
use crate::threat_model::words::{code, codes};

impl Changes {
    /// Chains follow from the tools, whose changes are told already. So this compares the file's
    /// chains with those that its own tools have today.
    pub(super) fn chains(&mut self, file: &Document) {
        let tools: Vec<_> = file.all_tools().cloned().collect();
        let today = chains::of(&file.agent, &tools);
        for kind in [ChainKind::Injection, ChainKind::Leak] {
            let of = format!("in `chains`, the {} path", name(kind));
            if file.chains.iter().filter(|chain| chain.kind == kind).count() > 1 {
                self.add(Other, format!("{of} is listed twice"));
            }
            match (file.chain(kind), today.iter().find(|chain| chain.kind == kind)) {
                (Some(old), Some(new)) => self.chain(&of, old, new),
                (None, Some(new)) => {
                    let ends = codes(new.sinks.keys());
                    self.add(Widens, format!("{of} is new, and ends at {ends}"));
                }
                (Some(_), None) => self.add(Narrows, format!("{of} is gone")),
                (None, None) => {}
            }
        }
    }

    fn chain(&mut self, of: &str, old: &Chain, new: &Chain) {
        let Chain { kind: _, from_host, sources, readers, sinks } = new;
        self.flag(of, "the host as a source", [old.from_host, *from_host], Widens);
        self.set(of, "source", &old.sources, sources);
        self.set(of, "reader", &old.readers, readers);
        let [were, are] = [&old.sinks, sinks].map(|ends| ends.keys().cloned().collect());
        self.set(of, "end", &were, &are);
        for (tool, is) in sinks {
            if let Some(was) = old.sinks.get(tool).filter(|was| *was != is) {
                let effect = if is < was { Widens } else { Narrows };
                let (tool, was, is) = (code(tool), name(was), name(is));
                self.add(effect, format!("{of}: the guard of {tool} was {was}, and is {is}"));
            }
        }
    }

    pub(super) fn findings(&mut self, old: &Document, new: &Document) {
        let known: BTreeMap<_, _> = old.findings.iter().map(|found| (found.id(), found)).collect();
        for finding in &new.findings {
            match known.get(&finding.id()).map(|old| old.severity) {
                None => self.add(Widens, format!("new finding {}", words(finding))),
                Some(was) if was != finding.severity => {
                    let (was, is) = (was.as_str(), finding.severity.as_str());
                    self.add(Other, format!("now {is} and not {was}, {}", words(finding)));
                }
                Some(_) => {}
            }
        }
        let current: BTreeSet<_> = new.findings.iter().map(Finding::id).collect();
        for finding in old.findings.iter().filter(|finding| !current.contains(&finding.id())) {
            self.add(Narrows, format!("mended finding {}", words(finding)));
        }
    }
}

fn words(finding: &Finding) -> String {
    let place = finding.tool.as_ref().map_or("the agent".to_owned(), code);
    format!("on {place}: {}", finding.message)
}

/// A variant as the JSON names it.
fn name(variant: impl Serialize) -> String {
    code(serde_json::to_string(&variant).expect("a variant serializes").trim_matches('"'))
}
