//! Who can have made a value whose code runs later: a closure, a future, an iterator or a guard.
//!
//! Making a value leaves no trace in a binary, but only the function around a closure can make it,
//! and only its own module can fill a type's private fields.

use std::collections::HashSet;

use crate::check::graph::Id;
use crate::check::name::{self, Method};
use crate::check::program::Program;

/// The methods by which a value that was made earlier does its work.
const RESUMING: &[&str] = &["poll", "poll_next", "next"];

pub enum Origin<'a> {
    Function(&'a str),
    Module(&'a str),
}

/// The functions that one side of a door can run, and their modules.
#[derive(Default)]
pub struct Makers<'a> {
    functions: HashSet<&'a str>,
    modules: HashSet<&'a str>,
}

impl<'a> Origin<'a> {
    /// Nothing, for a function that is simply its caller's.
    pub fn of(program: &'a Program, node: Id) -> Option<Self> {
        let name = program.name(node);
        if let Some(maker) = name::maker_of(name.dropped().unwrap_or(&name.full)) {
            return Some(Self::Function(maker));
        }
        let method = Method::of(&name.full).filter(|method| method.of_trait.is_some())?;
        // The user's guards often have public fields, so that any code can make one.
        let is_guard = method.rest == "drop" && !program.is_local(node);
        // `Pin`, `Box` and `Map` only pass the call on, to code that is judged by itself.
        let is_wrapper = name.is_under("core") || name.is_under("alloc");
        let resumes = (RESUMING.contains(&method.rest) || is_guard) && !is_wrapper;
        module(program, node).filter(|_| resumes).map(Self::Module)
    }
}

impl<'a> Makers<'a> {
    pub fn add(&mut self, program: &'a Program, node: Id) {
        self.functions.insert(&program.name(node).full);
        if !matches!(Origin::of(program, node), Some(Origin::Module(_))) {
            self.modules.extend(module(program, node));
        }
    }

    pub fn include(&self, origin: &Origin) -> bool {
        match origin {
            Origin::Function(function) => self.functions.contains(function),
            Origin::Module(module) => self.modules.contains(module),
        }
    }
}

/// The module of a free function, or of a method's type.
fn module<'a>(program: &'a Program, node: Id) -> Option<&'a str> {
    let name = program.name(node);
    let function = name.path.split("::{").next()?;
    let (parent, _) = function.rsplit_once("::")?;
    if name.full.starts_with('<') { Some(parent.rsplit_once("::")?.0) } else { Some(parent) }
}
