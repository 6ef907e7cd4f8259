//! What the APIs share.
//!
//! | For | See |
//! |---|---|
//! | a request | `offer` has the dialects, `limits` chooses the strict tools, `attachment` and `room` sort media, `layout` and `body` make the whole |
//! | a reply | `wire` reads JSON, `reading` collects calls, `echo` mends the turn, `signs` finds the provider's tools, `meter` counts tokens, `failure` sorts errors |
//! | a stream | `events` is the trait, `fields` reads an event, `draft`, `blocks` and `arguments` add events up |
//! | text | `spoken` takes reasoning out, and `screen` makes pieces safe to show |

pub(super) mod api;
pub(super) mod arguments;
pub(super) mod attachment;
pub(super) mod blocks;
pub(super) mod body;
pub(super) mod draft;
pub(super) mod echo;
pub(super) mod events;
pub(super) mod failure;
pub(super) mod fields;
pub(super) mod form;
pub(super) mod layout;
mod limits;
pub(super) mod literal;
pub(super) mod meter;
pub(super) mod offer;
pub(super) mod reading;
pub(super) mod result;
pub(super) mod room;
pub(super) mod screen;
pub(super) mod signs;
pub(super) mod size;
pub(super) mod spoken;
pub(super) mod wire;
