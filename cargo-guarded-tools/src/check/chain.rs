//! Shortens a way through the graph to the calls that a reader would know.

use super::graph::{Id, Place};
use super::name::Method;
use super::program::Program;

const GAP: &str = "…";

/// The user's own functions, the first call into other code after each, and the last function.
pub fn steps(program: &Program, way: &[Id]) -> Vec<String> {
    let Some((&last, way)) = way.split_last() else { return Vec::new() };
    let mut steps: Vec<String> = Vec::new();
    let mut is_outside = false;
    for &node in way.iter().filter(|node| !is_plumbing(program, **node)) {
        let is_local = program.is_local(node);
        let step = step(program, node);
        if steps.last() != Some(&step) {
            steps.push(if is_outside && !is_local { GAP.to_owned() } else { step });
        }
        is_outside = !is_local;
    }
    steps.push(step(program, last));
    steps.dedup();
    steps
}

/// Every named function and static on the way.
pub fn symbols(program: &Program, way: &[Id]) -> Vec<String> {
    let names = way.iter().map(|node| program.name(*node).full.clone());
    names.filter(|name| !name.is_empty()).collect()
}

fn is_plumbing(program: &Program, node: Id) -> bool {
    let name = program.name(node);
    let method = Method::of(&name.full);
    let of_trait = method.as_ref().and_then(|method| method.of_trait).unwrap_or_default();
    let is_glue =
        name.is_under("guarded_tools::declare") || of_trait.starts_with("guarded_tools::");
    let is_wrapper = name.is_under("core")
        || name.is_under("alloc")
        || method.is_some_and(|method| method.is_call());
    let is_data = matches!(program.graph.nodes[node].place, Place::Data(_));
    let is_generated = name.path.contains("::_::");
    is_glue || is_generated || (!program.is_local(node) && (is_wrapper || is_data))
}

/// `Type::method`, also for a closure in the method.
pub fn method(program: &Program, node: Id) -> String {
    let segments = segments(program, node);
    segments[segments.len().saturating_sub(2)..].join("::")
}

/// The user's own functions need no module.
fn step(program: &Program, node: Id) -> String {
    let segments = segments(program, node);
    match segments.last() {
        Some(_) if !program.is_local(node) => segments.join("::"),
        Some(function) if !program.name(node).full.starts_with('<') => (*function).to_owned(),
        _ => method(program, node),
    }
}

/// A closure goes by the name of its function.
fn segments<'a>(program: &'a Program, node: Id) -> Vec<&'a str> {
    program.name(node).path.split("::").take_while(|segment| !segment.starts_with('{')).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::check::graph::Graph;

    #[test]
    fn a_chain_keeps_the_users_calls_and_the_end() {
        let graph = Graph::written(&["<app::t as guarded_tools::declare::Tool<u8>>::run \
            -> app::crm::enrich -> app::crm::enrich::{closure#0} -> <core::pin::Pin<u8>>::poll \
            -> reqwest::get<&str> -> reqwest::get<&str>::{closure#0} -> hyper::a -> mio::b -> connect"]);
        let way: Vec<Id> = (0..graph.nodes.len()).collect();
        let local = HashSet::from(["app".to_owned()]);
        assert_eq!(
            steps(&Program::new(graph, &local), &way),
            ["enrich", "reqwest::get", "…", "connect"]
        );
    }
}
