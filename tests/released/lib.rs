//! `.ci/run released` takes the examples from git, and runs them as this crate's doctests.

#[cfg(released)]
include!(env!("RELEASED_EXAMPLES"));
