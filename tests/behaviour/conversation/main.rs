//! Conversations: the history, the loop, and what they survive.

mod children;
mod decisions;
mod fixture;
mod limits;
mod long;
mod property;
mod questions;
mod rivals;
mod rounds;
mod stored;
