use std::collections::HashSet;

use crate::check::capability::Capability;
use crate::check::graph::{Graph, Place};
use crate::check::program::Program;
use crate::check::rules::Kind::{self, Environment, Files, Network};

/// What the first function reaches, in a tool that takes `app::caps::Db`.
fn kinds(chains: &[&str]) -> Vec<Kind> {
    let local = HashSet::from(["app".to_owned()]);
    let program = Program::new(Graph::written(chains), &local);
    let reach = super::of_tool(&program, &[0], &[Capability::new("app::caps::Db")]);
    reach.kinds.into_keys().collect()
}

#[test]
fn the_walk_stops_only_at_a_capability_that_is_taken() {
    let chains = ["app::t -> <app::caps::Db>::get -> open", "app::t -> <app::Web>::get -> connect"];
    assert_eq!(kinds(&chains), [Network]);
}

#[test]
fn a_cycle_ends() {
    assert_eq!(kinds(&["app::t -> app::a -> app::t", "app::a -> unlink"]), [Files]);
}

#[test]
fn a_closure_that_is_handed_in_is_the_tools() {
    let through =
        "app::t -> <app::caps::Db>::with<app::t::{closure#0}> -> app::t::{closure#0} -> connect";
    assert_eq!(kinds(&[through, "<app::caps::Db>::with<app::t::{closure#0}> -> open"]), [Network]);
}

#[test]
fn a_harmless_function_does_not_hide_a_closure() {
    let chain = "app::t -> backtrace::trace<app::t::{closure#0}> -> app::t::{closure#0} -> unlink";
    assert_eq!(kinds(&[chain, "backtrace::trace<app::t::{closure#0}> -> getenv"]), [Files]);
}

#[test]
fn a_future_belongs_to_whoever_can_make_it() {
    for (maker, poll) in [
        ("dep::fetch", "dep::fetch::{closure#0}"),
        ("<dep::http::Client>::get", "<dep::http::Pending as core::future::Future>::poll"),
    ] {
        let polled = format!("app::t -> {poll} -> connect");
        let by_door = format!("app::t -> <app::caps::Db>::get -> {maker}");
        let by_tool = format!("app::t -> app::a -> app::b -> {maker}");
        assert_eq!(kinds(&[&polled, &by_door]), []);
        assert_eq!(kinds(&[&polled, &by_door, &by_tool]), [Network]);
        assert_eq!(kinds(&[&polled]), [Network]);
    }
}

#[test]
fn a_thread_may_read_its_stack_size_but_its_closure_may_not() {
    let start = "app::t -> std::thread::spawn -> std::env::var_os";
    assert_eq!(kinds(&[start]), []);
    assert_eq!(kinds(&[start, "std::thread::spawn -> app::a -> std::env::var_os"]), [Environment]);
}

#[test]
fn an_unknown_function_of_a_shared_library_is_reported_as_unreadable() {
    let (mut graph, local) = (Graph::written(&["app::t -> deflate"]), HashSet::new());
    graph.nodes[1].place = Place::Library;
    assert_eq!(super::of_tool(&Program::new(graph, &local), &[0], &[]).unreadable, [[0, 1]]);
}

#[test]
fn a_method_answers_for_the_future_that_it_makes_and_not_for_a_closure_that_it_is_given() {
    let graph = Graph::written(&[
        "<app::Db>::with<app::t::{closure#0}> -> app::t::{closure#0} -> unlink",
        "<app::Db>::with<app::t::{closure#0}> -> dep::fetch",
        "dep::fetch::{closure#0} -> connect",
    ]);
    let local = HashSet::new();
    assert_eq!(super::of_method(&Program::new(graph, &local), &[0]), [Network].into());
}
