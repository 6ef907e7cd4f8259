//! A request as text for a terminal.

use std::fmt;

use serde_json::Value;

use super::request::{ApprovalRequest, Request};
use crate::text::Revealed;

/// A string that is longer than this, or has several lines, is shown as a block.
const LONG: usize = 72;

/// What a model wrote comes last on its line and cannot break it, so it cannot pose as ours.
pub(crate) struct Prompt<'a> {
    pub request: &'a ApprovalRequest,
    /// Whether the session gets the user's messages, and so can say what they never named.
    pub heard_user: bool,
}

impl fmt::Display for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Prompt { request: self, heard_user: true }.fmt(f)
    }
}

impl fmt::Display for Prompt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request { tool, why, sources, destinations, arguments, following, .. } =
            &*self.request.0;
        write!(f, "`{tool}` needs approval: {why}.")?;
        match self.request.raw_preview() {
            Some(preview) if preview.trim_end().contains('\n') => {
                f.write_str("\n  Action:")?;
                block(f, "    ", preview.trim_end_matches('\n'))?;
            }
            Some(preview) => write!(f, "\n  Action: {}", Revealed(preview.trim_end_matches('\n')))?,
            None => {}
        }
        for destination in destinations {
            let named = match (destination.named_by_user(), self.heard_user) {
                (true, _) => ", named by the user",
                (false, true) => ", never named by the user",
                (false, false) => "",
            };
            let (path, value) = (Revealed(destination.path()), destination.value());
            write!(f, "\n  Destination `{path}`{named}: {value}")?;
        }
        if !sources.is_empty() {
            write!(f, "\n  External data came from: {}", Revealed(&sources.join(", ")))?;
        }
        match arguments.as_object().filter(|arguments| f.alternate() && !arguments.is_empty()) {
            Some(arguments) => {
                f.write_str("\n  Arguments:")?;
                arguments.iter().try_for_each(|(name, value)| argument(f, name, value))?;
            }
            None => write!(f, "\n  Arguments: {}", Revealed(&arguments.to_string()))?,
        }
        for (request, number) in following.iter().zip(1..) {
            write!(f, "\nLater in this turn, {number} of {}: ", following.len())?;
            Prompt { request, ..*self }.fmt(f)?;
        }
        Ok(())
    }
}

fn argument(f: &mut fmt::Formatter<'_>, name: &str, value: &Value) -> fmt::Result {
    write!(f, "\n    {}:", Revealed(name))?;
    let Some(text) = value.as_str().filter(|text| text.len() > LONG || text.contains('\n')) else {
        return write!(f, " {}", Revealed(&value.to_string()));
    };
    block(f, "      ", text)
}

/// Every line of a block starts with a bar, and is short enough that a terminal of 80 columns does
/// not wrap it, so the text cannot leave the block. A dotted bar continues the line above.
fn block(f: &mut fmt::Formatter<'_>, indent: &str, text: &str) -> fmt::Result {
    for line in text.split('\n') {
        write!(f, "\n{indent}| ")?;
        let mut columns = 0;
        for c in Revealed(line).to_string().chars() {
            // No character is wider than two columns.
            let width = if c.is_ascii() { 1 } else { 2 };
            if columns + width > LONG {
                write!(f, "\n{indent}: ")?;
                columns = 0;
            }
            columns += width;
            write!(f, "{c}")?;
        }
    }
    Ok(())
}
