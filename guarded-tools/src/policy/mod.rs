//! Permissions, and the one relation between the three declarations: capability ⊆ tool ⊆ agent.
//!
//! All of it is `const`, so that the compiler can evaluate it in the user's crate.

mod ambient;
mod authority;
mod message;
mod permission;

pub use ambient::Ambient;
pub use authority::{Authority, CapabilityDecl, DataScope, Grant};
pub use message::Message;
pub use permission::{Permission, Verb, permission};

/// `for` over a slice, which constants cannot use yet.
macro_rules! const_for {
    ($item:ident in $slice:expr => $body:block) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}
pub(crate) use const_for;
