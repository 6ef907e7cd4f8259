//! Files that use each other in a circle.

use std::collections::{BTreeSet, VecDeque};

use crate::uses::{Graph, Uses};

/// The shortest cycle through each file that is in one.
pub fn faults(uses: &Uses) -> Vec<String> {
    let graph = &uses.in_code;
    let cycles: BTreeSet<_> = graph.keys().filter_map(|file| shortest(graph, file)).collect();
    let describe = |cycle: &Vec<&str>| {
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let steps = steps.map(|(from, to)| format!(" -> {to} (`{}`)", graph[from][to]));
        format!("cycle: {}{}", cycle[0], steps.collect::<String>())
    };
    cycles.iter().map(describe).collect()
}

/// It starts at its first file by name, so that one cycle has one spelling.
fn shortest<'a>(graph: &Graph<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut seen, mut trails) = (BTreeSet::new(), VecDeque::from([vec![start]]));
    while let Some(mut trail) = trails.pop_front() {
        for &next in graph.get(trail.last()?).into_iter().flat_map(|used| used.keys()) {
            if next == start {
                let first = (0..trail.len()).min_by_key(|&at| trail[at])?;
                trail.rotate_left(first);
                return Some(trail);
            }
            if seen.insert(next) {
                trails.push_back([&trail[..], &[next]].concat());
            }
        }
    }
    None
}
