//! A session with its model, its history and the loop. Each module builds only on those below it:
//!
//! | Module | Job |
//! |---|---|
//! | `builder`, `handle` | The public types |
//! | `drive` | The loop, which does what the state says |
//! | `request`, `lease`, `span` | Asking the model, and staying the one driver meanwhile |
//! | `shared` | Saving a change with its entries, and reading the log |
//! | `rules` | Each atomic change, with no I/O |
//! | `history` | The log's entries, their stored form, and the window that the model is sent |
//! | `step`, `update`, `model` | What hosts get, and what they talk to |

mod builder;
mod drive;
mod handle;
mod history;
mod lease;
mod model;
mod request;
mod rules;
mod shared;
mod span;
mod step;
mod update;

pub use builder::ConversationBuilder;
pub use handle::Conversation;
pub use history::{Message, MessageCall, MessageDecision, MessageResult, MessageVerdict};
#[cfg(feature = "http")]
pub use model::HttpModel;
pub use model::{Model, ScriptedModel, ScriptedRequest, ScriptedTurn};
pub use step::{Answer, Question, Step, StopReason};
pub use update::Update;
