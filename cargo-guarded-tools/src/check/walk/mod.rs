//! What a tool can reach other than through the capabilities that it takes.
//!
//! The walk follows every reference from the tool's entries, and stops at a *door*: a method of a
//! capability that the tool takes. Two kinds of code cross a door without a call on their side:
//!
//! - What the tool hands in, such as a closure, runs behind the door and is the tool's.
//! - What a method hands out, such as a future, runs in the tool's body and is the capability's.

mod origin;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet, VecDeque};

use self::origin::{Makers, Origin};
use super::capability::Capability;
use super::graph::{Id, Place, Trail};
use super::name::{self, Method};
use super::program::Program;
use super::rules::{Kind, Kinds, Rule};

/// Each chain is the way from one of the entries to the function that decided the matter.
#[derive(Default)]
pub struct Reach {
    pub kinds: BTreeMap<Kind, Vec<Id>>,
    /// Calls whose effect cannot be read.
    pub unreadable: Vec<Vec<Id>>,
}

enum Subject<'a> {
    Tool {
        doors: Vec<Capability>,
    },
    /// The far side of a door, which answers for what it hands out and not for what it is given.
    Method {
        given: Given<'a>,
    },
}

/// The type arguments of a generic function.
struct Given<'a>(HashSet<&'a str>);

struct Walk<'a> {
    program: &'a Program<'a>,
    subject: Subject<'a>,
    trail: Trail,
    queue: VecDeque<Id>,
    reach: Reach,
    /// What the tool's side can make.
    made: Makers<'a>,
    /// Code of values that the tool's side has not been seen to make.
    undecided: Vec<(Id, Origin<'a>)>,
    /// What can be made behind the doors that the tool uses.
    made_behind: Makers<'a>,
    behind: Trail,
    /// Doors whose far side is not in `made_behind` yet. Most tools never need it.
    unopened: Vec<Id>,
}

pub fn of_tool(program: &Program, entries: &[Id], capabilities: &[Capability]) -> Reach {
    let delegated = capabilities.iter().filter_map(Capability::delegated);
    let doors = capabilities.iter().cloned().chain(delegated).collect();
    Walk::new(program, Subject::Tool { doors }).from(entries)
}

/// `copies` are the functions that one method of a capability was compiled to.
pub fn of_method(program: &Program, copies: &[Id]) -> Kinds {
    let methods = copies.iter().filter_map(|copy| Method::of(&program.name(*copy).full));
    let given = Given(methods.flat_map(|method| name::mentioned(method.rest)).collect());
    Walk::new(program, Subject::Method { given }).from(copies).kinds.into_keys().collect()
}

impl Given<'_> {
    /// Whether `node` is one of the closures or functions, or the user's code for one of the types.
    fn include(&self, program: &Program, node: Id) -> bool {
        let full = program.name(node).full.as_str();
        let is_for_given_type = |method: Method| {
            let is_wanted =
                method.is_call() || (method.of_trait.is_some() && program.is_local(node));
            is_wanted && self.0.contains(name::referent(method.owner))
        };
        self.0.contains(full) || Method::of(full).is_some_and(is_for_given_type)
    }
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program<'a>, subject: Subject<'a>) -> Self {
        Self {
            program,
            subject,
            trail: Trail::default(),
            queue: VecDeque::new(),
            reach: Reach::default(),
            made: Makers::default(),
            undecided: Vec::new(),
            made_behind: Makers::default(),
            behind: Trail::default(),
            unopened: Vec::new(),
        }
    }

    fn from(mut self, entries: &[Id]) -> Reach {
        entries.iter().for_each(|entry| self.add(*entry, None));
        loop {
            while let Some(node) = self.queue.pop_front() {
                self.visit(node);
            }
            if !self.decide() {
                return self.reach;
            }
        }
    }

    fn add(&mut self, node: Id, from: Option<Id>) {
        if self.trail.add(node, from) {
            self.queue.push_back(node);
        }
    }

    fn visit(&mut self, node: Id) {
        let name = self.program.name(node);
        match &self.subject {
            Subject::Tool { doors } if doors.iter().any(|capability| capability.has_door(name)) => {
                self.unopened.push(node);
                // The capability's own type arguments are the agent's choice.
                let arguments = Method::of(&name.full).map_or("", |door| door.rest);
                return self.follow_arguments(node, arguments);
            }
            Subject::Method { given } if given.include(self.program, node) => return,
            _ => {}
        }
        match (self.program.rule(node), Origin::of(self.program, node)) {
            (Some(Rule::Harmless), _) => self.follow_arguments(node, &name.full),
            (Some(Rule::Reaches(kind)), _) => {
                self.reach.kinds.entry(kind).or_insert_with(|| self.trail.to(node));
            }
            (_, Some(origin)) if !self.made.include(&origin) => self.undecided.push((node, origin)),
            _ => self.enter(node),
        }
    }

    fn enter(&mut self, node: Id) {
        let program = self.program;
        self.made.add(program, node);
        if matches!(self.subject, Subject::Method { .. }) {
            program.closures_of(node).iter().for_each(|closure| self.add(*closure, Some(node)));
        }
        let reads_settings = program.rule(node) == Some(Rule::ReadsSettings);
        for &to in &program.graph.nodes[node].edges {
            if reads_settings && program.rule(to) == Some(Rule::Reaches(Kind::Environment)) {
                continue;
            }
            // Libraries use `syscall` for locks, but in the user's code it could be anything.
            let callee = &program.graph.nodes[to];
            let is_unreadable = match callee.place {
                Place::Library => program.rule(to).is_none() && !self.trail.has(to),
                _ => callee.symbol == "syscall" && program.is_local(node),
            };
            if is_unreadable {
                self.reach.unreadable.push([self.trail.to(node), vec![to]].concat());
            }
            self.add(to, Some(node));
        }
    }

    /// Goes on with the code that the types in `arguments` bring to the generic function `callee`.
    fn follow_arguments(&mut self, callee: Id, arguments: &str) {
        let (program, given) =
            (self.program, Given(name::mentioned(arguments).into_iter().collect()));
        if given.0.is_empty() {
            return;
        }
        let is_given = |node| given.include(program, node);
        for node in program.graph.spread(callee, &mut Trail::default(), |node| !is_given(node)) {
            if is_given(node) {
                self.add(node, Some(callee));
            }
        }
    }

    /// Enters the undecided code that is the tool's, and says whether there was any. Code is a
    /// capability's only if its value can be made behind a door, and cannot on the tool's side.
    fn decide(&mut self) -> bool {
        let program = self.program;
        if !self.undecided.is_empty() {
            for door in self.unopened.drain(..) {
                for node in program.graph.spread(door, &mut self.behind, |_| true) {
                    self.made_behind.add(program, node);
                }
            }
        }
        let is_tools = |(_, origin): &mut (Id, Origin)| {
            self.made.include(origin) || !self.made_behind.include(origin)
        };
        let entered: Vec<_> = self.undecided.extract_if(.., is_tools).collect();
        entered.iter().for_each(|(node, _)| self.enter(*node));
        !entered.is_empty()
    }
}
