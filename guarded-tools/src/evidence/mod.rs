//! Where the values of a request came from. It is all pure, and each module builds only on those
//! below it:
//!
//! | Module | Job |
//! |---|---|
//! | `prompt` | The evidence as lines for a terminal |
//! | `trace` | From the sightings of a value to its origin |
//! | `origin`, `excerpt` | What hosts get |
//! | `search`, `likeness` | One pass over the history, and the comparison of two destinations |
//! | `values`, `history` | What is sought, and where |
//! | `words`, `unescape` | A text as it is compared |

mod excerpt;
mod history;
mod likeness;
mod origin;
mod prompt;
mod said;
mod search;
mod sentence;
mod spelling;
mod trace;
mod unescape;
mod values;
mod words;

pub use excerpt::Excerpt;
pub use history::{HistoryText, Writer};
pub(crate) use origin::Evidence;
pub use origin::Origin;
pub(crate) use trace::{Subject, trace};
