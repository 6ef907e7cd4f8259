//! Errors in words that a model can act on.

use std::fmt::Display;

use guarded_tools::ToolError;

pub(crate) type Result<T, E = ToolError> = std::result::Result<T, E>;

pub(crate) fn refuse<T>(text: impl Display) -> Result<T> {
    Err(ToolError::visible(text))
}
