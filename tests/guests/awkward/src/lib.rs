//! One module for each kind of caller that could trip an expansion.

#![cfg(test)]
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

mod attributes;
mod cfgs;
mod from_macro_rules;
mod internal_names;
mod raw_identifiers;
mod scopes;
mod shadowed_prelude;
mod toolsets;

use guarded_tools::{Agent, Session, ToolInfo, block_on};

/// What the model gets for one call.
fn call(agent: impl Agent, name: &str, json: &str) -> String {
    block_on(Session::new(agent).call(name, json)).text().to_owned()
}

fn names<A: Agent>() -> Vec<&'static str> {
    A::tools().iter().map(ToolInfo::name).collect()
}
