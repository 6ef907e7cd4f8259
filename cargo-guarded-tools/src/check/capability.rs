//! Which functions are a capability's methods: the doors that a tool may go through.

use super::graph::{Graph, Id, Place};
use super::name::{self, Method, Name};

/// By Rust's conventions these make a value of the type, so they are no use of one that was given.
const CONSTRUCTORS: &[&str] = &["new", "try_new", "default", "from", "try_from"];

/// A capability's type, as symbols spell it: `app::Repo<app::Sql>` or `dyn app::Mailer`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability(String);

impl Capability {
    pub fn new(ty: &str) -> Self {
        match name::arguments(ty).first() {
            Some(shared) if ty.starts_with("alloc::sync::Arc<") => Self::new(shared),
            _ => Self(ty.to_owned()),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the type is the library's, such as `CallInfo`.
    pub fn is_built_in(&self) -> bool {
        self.0.starts_with("guarded_tools::")
    }

    /// The agent of a `Delegate<A>`. Its tools are checked by themselves, and the compiler holds
    /// its grant within the tool's.
    pub fn delegated(&self) -> Option<Self> {
        let is_delegate = self.is_built_in() && name::path(&self.0).ends_with("::Delegate");
        name::arguments(&self.0).first().filter(|_| is_delegate).map(|agent| Self::new(agent))
    }

    /// Whether `function` is a method or the destructor, or a closure or a future in one.
    ///
    /// A `dyn` capability is called through its vtable, which leaves no edge. A direct call of one
    /// of its implementations is therefore on a value that the tool got elsewhere.
    pub fn has_door(&self, function: &Name) -> bool {
        if function.dropped() == Some(&self.0) {
            return true;
        }
        let Some(method) = Method::of(&function.full) else { return false };
        let is_constructor =
            CONSTRUCTORS.contains(&method.name()) || method.name().starts_with("from_");
        // Any crate can add a method with a trait of its own, and it is no part of the capability.
        let is_own = function.krate.as_deref().is_none_or(|krate| krate == self.krate());
        name::referent(method.owner) == self.0 && is_own && !is_constructor
    }

    /// The functions for the reviewer's table. For a trait they are those of its implementations.
    pub fn methods(&self, graph: &Graph) -> Vec<Id> {
        let own_trait = self.0.strip_prefix("dyn ").map(name::path);
        let path = name::path(&self.0);
        // A symbol has this word in it, which spares demangling the rest.
        let word = path.rsplit("::").next().filter(|word| word.is_ascii()).unwrap_or_default();
        let is_method = |function: &Name| {
            Method::of(&function.full).is_some_and(|method| match method.of_trait {
                Some(of_trait) if Some(name::path(of_trait)) == own_trait => true,
                // A tuple struct's name is a function too, and no method.
                _ => !method.is_call() && self.has_door(function),
            })
        };
        let nodes = graph.nodes.iter().enumerate();
        let candidates =
            nodes.filter(|(_, node)| node.place == Place::Code && node.symbol.contains(word));
        candidates.filter(|(_, node)| is_method(node.name())).map(|(id, _)| id).collect()
    }

    fn krate(&self) -> &str {
        self.0.trim_start_matches("dyn ").split("::").next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_door(capability: &str, function: &str) -> bool {
        Capability::new(capability).has_door(&Name::written(function))
    }

    #[test]
    fn methods_their_futures_and_the_destructor_are_doors() {
        assert!(is_door("app::Db", "<app::Db>::get<u8>::{closure#0}"));
        assert!(is_door("alloc::sync::Arc<app::Db>", "<app::Db as app::Store>::get"));
        assert!(is_door("app::Db", "core::ptr::drop_in_place<app::Db>"));
        assert!(is_door("dyn app::Mail", "<dyn app::Mail>::send_all"));
    }

    #[test]
    fn constructors_and_other_types_are_not() {
        assert!(!is_door("app::Db", "<app::Db>::new"));
        assert!(!is_door("app::Db", "<app::Db>::from_env::{closure#0}"));
        assert!(!is_door("app::Repo<app::Mock>", "<app::Repo<app::Sql>>::get"));
        assert!(!is_door("dyn app::Mail", "<app::Smtp as app::Mail>::send"));
    }

    #[test]
    fn a_tuple_structs_constructor_is_not_in_the_table() {
        let graph = Graph::written(&[
            "<app::Db>::get -> <app::Db as core::ops::function::FnOnce<(u8,)>>::call_once",
        ]);
        assert_eq!(Capability::new("app::Db").methods(&graph), [0]);
    }

    #[test]
    fn a_method_that_another_crate_adds_is_no_door() {
        let added =
            Name { krate: Some("other".into()), ..Name::written("<app::Db as other::Ext>::go") };
        assert!(!Capability::new("app::Db").has_door(&added));
    }
}
