//! A question's evidence: where each value came from, and how it is shown.

mod conversations;
mod fixture;
mod likeness;
mod origins;
mod passages;
mod prompt;
mod spellings;
