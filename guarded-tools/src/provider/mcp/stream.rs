//! An MCP request as a stream.

use crate::Error;
use crate::provider::common::events::{Events, not_after_the_end};
use crate::provider::common::wire::Raw;

/// An MCP request has no pieces, so it is its stream's only event.
#[derive(Default)]
pub(super) struct Single(Option<String>);

impl Events for Single {
    fn push(&mut self, event: Raw) -> Result<String, Error> {
        not_after_the_end(self.has_ended())?;
        self.0 = Some(event.get().to_owned());
        Ok(String::new())
    }

    fn has_ended(&self) -> bool {
        self.0.is_some()
    }

    fn body(&self) -> String {
        self.0.clone().unwrap_or_default()
    }
}
