//! A request as text for a terminal.

use std::fmt;

use serde_json::Value;

use super::request::{ApprovalRequest, Request};
use crate::text::{BLOCK_WIDTH, Revealed, WIDTH, block, columns, fit};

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
        let Request { following, evidence, .. } = &*self.request.0;
        self.headline(f)?;
        evidence.iter().try_for_each(|evidence| evidence.write_user_request(f))?;
        self.call(f, true)?;
        for (request, number) in following.iter().zip(1..) {
            write!(f, "\nLater in this turn, {number} of {}: ", following.len())?;
            let later = Prompt { request, ..*self };
            later.headline(f)?;
            later.call(f, evidence.is_none())?;
        }
        Ok(())
    }
}

impl Prompt<'_> {
    fn headline(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` needs approval: {}.", self.request.tool(), self.request.why())
    }

    /// `with_context` adds what is the same for all calls of the turn.
    fn call(&self, f: &mut fmt::Formatter<'_>, with_context: bool) -> fmt::Result {
        let Request { destinations, arguments, evidence, .. } = &*self.request.0;
        // Evidence has lines worth forging, so nothing above them is left for the terminal to wrap.
        let wraps = |line| evidence.is_some() && 10 + columns(&Revealed(line).to_string()) >= WIDTH;
        match self.request.raw_preview().map(|preview| preview.trim_end_matches('\n')) {
            Some(preview) if preview.trim_end().contains('\n') || wraps(preview) => {
                f.write_str("\n  Action:")?;
                block(f, "    ", preview)?;
            }
            Some(preview) => write!(f, "\n  Action: {}", Revealed(preview))?,
            None => {}
        }
        if let Some(evidence) = evidence {
            evidence.write_values(f, arguments)?;
            if with_context && !evidence.has_external_excerpt() {
                self.sources(f)?;
            }
            return if with_context { evidence.write_model_text(f) } else { Ok(()) };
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
        self.sources(f)?;
        match arguments.as_object().filter(|arguments| f.alternate() && !arguments.is_empty()) {
            Some(arguments) => {
                f.write_str("\n  Arguments:")?;
                arguments.iter().try_for_each(|(name, value)| argument(f, name, value))
            }
            None => write!(f, "\n  Arguments: {}", Revealed(&arguments.to_string())),
        }
    }

    fn sources(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.request.sources() {
            [] => Ok(()),
            all => {
                let line = Revealed(&all.join(", ")).to_string();
                let width = if self.request.0.evidence.is_some() { WIDTH - 27 } else { usize::MAX };
                write!(f, "\n  External data came from: {}", fit(&line, width))
            }
        }
    }
}

fn argument(f: &mut fmt::Formatter<'_>, name: &str, value: &Value) -> fmt::Result {
    write!(f, "\n    {}:", Revealed(name))?;
    let Some(text) = value.as_str().filter(|text| text.len() > BLOCK_WIDTH || text.contains('\n'))
    else {
        return write!(f, " {}", Revealed(&value.to_string()));
    };
    block(f, "      ", text)
}
