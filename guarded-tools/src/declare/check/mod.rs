//! The compile-time rules between declarations. Each returns its error's text, and the expansion
//! passes it to [`enforce`], so that the compiler underlines the user's token and not this file.

/// Returns the first mistake found.
macro_rules! first_of {
    ($($check:expr),+ $(,)?) => {{
        $(if let Some(mistake) = $check {
            return Some(mistake);
        })+
        None
    }};
}

// After the macro, which they use.
mod rules;
mod survey;

pub use rules::{Claim, enforce, is_described, permitted, require, taken, waived, wrapped};
pub(super) use rules::{NOT_A_TOOL, admits_receiver, backstop};
pub(super) use survey::is_among;
pub use survey::{After, Listed, Survey};
