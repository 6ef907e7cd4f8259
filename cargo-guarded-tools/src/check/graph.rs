//! A program as a graph: which function or constant refers to which.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::name::Name;

/// A node's position in [`Graph::nodes`].
pub type Id = usize;

pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
}

#[derive(Default)]
pub struct Node<'a> {
    /// Empty for a constant that has no name, such as a vtable.
    pub symbol: &'a str,
    pub place: Place<'a>,
    /// What it calls or points at, in the order of its bytes.
    pub edges: Vec<Id>,
    name: OnceCell<Name>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Place<'a> {
    #[default]
    Code,
    /// With the bytes from here to the end of the section.
    Data(&'a [u8]),
    /// In the C library or the compiler's runtime, whose functions the rules know by name.
    System,
    /// In any other shared library.
    Library,
}

impl<'a> Node<'a> {
    pub fn new(symbol: &'a str, place: Place<'a>) -> Self {
        Self { symbol, place, ..Self::default() }
    }

    /// Demangled on demand, since most of a program is no tool's concern.
    pub fn name(&self) -> &Name {
        self.name.get_or_init(|| Name::of(self.symbol))
    }
}

/// The nodes that a search has come to, each with the node that led to it.
#[derive(Default)]
pub struct Trail(HashMap<Id, Option<Id>>);

impl Trail {
    /// Says whether `node` is new.
    pub fn add(&mut self, node: Id, from: Option<Id>) -> bool {
        let Entry::Vacant(entry) = self.0.entry(node) else { return false };
        entry.insert(from);
        true
    }

    pub fn has(&self, node: Id) -> bool {
        self.0.contains_key(&node)
    }

    /// The way from where the search started to `node`.
    pub fn to(&self, node: Id) -> Vec<Id> {
        let mut way: Vec<_> = std::iter::successors(Some(node), |node| self.0[node]).collect();
        way.reverse();
        way
    }
}

impl Graph<'_> {
    pub fn name(&self, node: Id) -> &Name {
        self.nodes[node].name()
    }

    /// Adds all that `start` leads to and `trail` lacks, nearest first, and lists it. The search
    /// goes on only from the nodes that `enters` accepts.
    pub fn spread(&self, start: Id, trail: &mut Trail, enters: impl Fn(Id) -> bool) -> Vec<Id> {
        let mut found = Vec::from_iter(trail.add(start, None).then_some(start));
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            if enters(node) {
                found
                    .extend(self.nodes[node].edges.iter().filter(|to| trail.add(**to, Some(node))));
            }
            next += 1;
        }
        found
    }
}

#[cfg(test)]
impl<'a> Graph<'a> {
    /// A graph of functions, from lines such as `app::a -> app::b -> unlink`.
    pub fn written(chains: &[&'a str]) -> Self {
        let mut graph = Self { nodes: Vec::new() };
        for chain in chains {
            let ids: Vec<Id> = chain.split(" -> ").map(|name| graph.intern(name)).collect();
            ids.windows(2).for_each(|pair| graph.nodes[pair[0]].edges.push(pair[1]));
        }
        graph
    }

    fn intern(&mut self, symbol: &'a str) -> Id {
        self.nodes.iter().position(|node| node.symbol == symbol).unwrap_or_else(|| {
            self.nodes.push(Node { symbol, name: Name::written(symbol).into(), ..Node::default() });
            self.nodes.len() - 1
        })
    }
}
