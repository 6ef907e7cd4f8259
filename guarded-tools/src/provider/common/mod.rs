//! What the APIs share.
//!
//! | For | See |
//! |---|---|
//! | a request | `offer` has the dialects, `limits` chooses the strict tools, `attachment` and `room` sort media |
//! | a reply | `wire` reads JSON, `reading` collects calls, `echo` mends the turn, `signs` finds the provider's tools |
//! | a stream | `events` is the trait, `fields` reads an event, `draft`, `blocks` and `arguments` add events up |
//! | text | `spoken` takes reasoning out, and `screen` makes pieces safe to show |

pub(super) mod api;
pub(super) mod arguments;
pub(super) mod attachment;
pub(super) mod blocks;
pub(super) mod draft;
pub(super) mod echo;
pub(super) mod events;
pub(super) mod fields;
pub(super) mod form;
mod limits;
pub(super) mod literal;
pub(super) mod offer;
pub(super) mod reading;
pub(super) mod room;
pub(super) mod screen;
pub(super) mod signs;
pub(super) mod size;
pub(super) mod spoken;
pub(super) mod wire;
