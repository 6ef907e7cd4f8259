//! What requests to a model took.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// Tokens, counted alike for every provider. A count that the provider did not give is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// All that the model read, with what came from the cache.
    pub input: u64,
    /// All that the model wrote, with its reasoning.
    pub output: u64,
    /// The part of `input` that came from the provider's cache.
    pub cached: u64,
}

impl Usage {
    pub(crate) const NONE: Self = Self { input: 0, output: 0, cached: 0 };
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cached: self.cached.saturating_add(other.cached),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
