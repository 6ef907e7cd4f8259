//! A binary's graph, with what the rules and the build know about each function.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::graph::{Graph, Id};
use super::name::{self, Name};
use super::rules::{Rule, Rules};

pub struct Program<'a> {
    pub graph: Graph<'a>,
    /// The crates that come from a path, and so are the user's own.
    local_crates: &'a HashSet<String>,
    rules: Rules,
    known_rules: Vec<OnceCell<Option<Rule>>>,
    /// By the name of the function that makes them.
    closures: OnceCell<HashMap<String, Vec<Id>>>,
}

impl<'a> Program<'a> {
    pub fn new(graph: Graph<'a>, local_crates: &'a HashSet<String>) -> Self {
        let known_rules = vec![OnceCell::new(); graph.nodes.len()];
        Self { graph, local_crates, rules: Rules::new(), known_rules, closures: OnceCell::new() }
    }

    pub fn name(&self, node: Id) -> &Name {
        self.graph.name(node)
    }

    pub fn rule(&self, node: Id) -> Option<Rule> {
        // A crate of the user's may be called `backtrace`.
        let find = || self.rules.of(self.name(node)).filter(|_| !self.is_local(node));
        *self.known_rules[node].get_or_init(find)
    }

    /// The closures and futures that `function` can make.
    pub fn closures_of(&self, function: Id) -> &[Id] {
        let closures = self.closures.get_or_init(|| {
            let mut closures: HashMap<String, Vec<Id>> = HashMap::new();
            let nodes = self.graph.nodes.iter().enumerate();
            for (id, node) in nodes.filter(|(_, node)| name::may_be_closure(node.symbol)) {
                if let Some(maker) = name::maker_of(&node.name().full) {
                    closures.entry(maker.to_owned()).or_default().push(id);
                }
            }
            closures
        });
        closures.get(&self.name(function).full).map_or(&[], Vec::as_slice)
    }

    pub fn is_local(&self, node: Id) -> bool {
        self.name(node).krate.as_ref().is_some_and(|krate| self.local_crates.contains(krate))
    }
}
