//! A model that plays given turns.

mod player;
mod reading;
mod request;
mod response;
mod rules;
mod turn;

pub use player::ScriptedModel;
pub use request::ScriptedRequest;
pub use turn::ScriptedTurn;
