//! The recorded outputs that the tools return.

use std::collections::VecDeque;
use std::sync::Mutex;

use guarded_tools::capability;

/// Stands in for the systems behind the tools, and witnesses whether a body ran.
#[capability(permissions = "none")]
#[derive(Default)]
pub struct Tape(Mutex<VecDeque<String>>);

impl Tape {
    /// Adds to what the next bodies to run return, in order.
    pub fn cue(&self, outputs: impl IntoIterator<Item = String>) {
        self.0.lock().unwrap().extend(outputs);
    }

    /// How many outputs no body has taken.
    pub fn left(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    pub fn play(&self) -> String {
        self.0.lock().unwrap().pop_front().expect("a call runs at most once")
    }
}
