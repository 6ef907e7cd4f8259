//! What the APIs share.
//!
//! | For | See |
//! |---|---|
//! | a request | `offer` has the dialects, `limits` chooses the strict tools, `attachment` sorts media |
//! | a reply | `wire` reads JSON, `reading` collects calls, `echo` mends the turn, `size` bounds it |
//! | a stream | `events` is the trait, `fields` reads an event, `draft` and `blocks` add events up |

pub(super) mod api;
pub(super) mod attachment;
pub(super) mod blocks;
pub(super) mod draft;
pub(super) mod echo;
pub(super) mod events;
pub(super) mod fields;
mod limits;
pub(super) mod literal;
pub(super) mod offer;
pub(super) mod reading;
pub(super) mod size;
pub(super) mod spoken;
pub(super) mod wire;
