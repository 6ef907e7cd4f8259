//! Conversations: the history, the loop, and what they survive.

mod fixture;
mod limits;
mod questions;
mod rivals;
mod rounds;
