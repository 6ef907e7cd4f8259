//! Makes a request from a history, whoever made its turns: `pair` gives each call an id and a
//! result, `turn` puts a model's turn in the API's form, and `write` lays the whole out.

mod pair;
mod transcript;
mod turn;
mod write;

pub(crate) use transcript::{CallOutput, Entry, ModelTurn, Transcript};
