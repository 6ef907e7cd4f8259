//! Turns what a tool returned into a result: cut to size, and marked if it is external data.

use std::fmt::Write;

use serde_json::Value;

use super::marking::{cut, wrap};
use super::result::CallResult;
use crate::declare::{Failure, Produced};
use crate::session::contain::Fault;
use crate::{Media, Reason};

pub(crate) struct Renderer {
    pub tool: &'static str,
    pub is_source: bool,
    pub is_sink: bool,
    pub max_output_bytes: usize,
    pub max_media_bytes: usize,
}

impl Renderer {
    /// `edit` has the arguments that ran, if a human put them in place of the model's.
    #[inline]
    pub fn render(
        &self,
        ran: Result<Result<Produced, Failure>, Fault>,
        edit: Option<&Value>,
    ) -> CallResult {
        let mut result = match ran {
            Ok(Ok(produced)) => self.output(produced),
            Ok(Err(failure)) => self.failure(Reason::ToolFailed, failure),
            Err(fault) => CallResult::fault("the tool", &fault, self.is_sink),
        };
        if let Some(arguments) = edit {
            let line = format!(
                "A person edited this call. It ran with these arguments instead: {arguments}"
            );
            result.text = format!("{line}\n{}", result.text);
        }
        result
    }

    #[inline]
    fn output(&self, Produced { mut text, media, errors }: Produced) -> CallResult {
        let (bytes, limit) =
            (media.iter().map(|m| m.bytes().len()).sum::<usize>(), self.max_media_bytes);
        if bytes > limit {
            // Half an image is no image, so media are never cut.
            let message = format!(
                "The tool ran, but its result has {bytes} bytes of media, and at most {limit} can \
                 be passed on."
            );
            return CallResult::saying(Reason::ToolFailed, Some(&message)).because(message);
        }
        media.iter().for_each(|medium| describe(medium, &mut text));
        CallResult { error: errors, ..CallResult::done(self.for_model(text), media) }
    }

    /// `reason` says whether it was the body or one of the hooks that failed.
    pub fn failure(&self, reason: Reason, failure: Failure) -> CallResult {
        let is_error_visible = failure.0.for_model.is_some();
        let result = match failure.0.for_model {
            Some(text) => CallResult::saying(reason, Some(&self.for_model(text))),
            None => CallResult::failed(reason, self.is_sink && reason == Reason::ToolFailed),
        };
        CallResult { is_error_visible, ..result.because(failure.0.for_host) }
    }

    #[inline]
    fn for_model(&self, text: String) -> String {
        let text = cut(text, self.max_output_bytes);
        if self.is_source { wrap(self.tool, &text) } else { text }
    }
}

/// Adds a line with the caption, or else with what is known of the medium.
fn describe(medium: &Media, text: &mut String) {
    if !text.is_empty() {
        text.push('\n');
    }
    let (kind, bytes) = (medium.mime_type(), medium.bytes().len());
    let _ = match (medium.caption_text(), medium.file_name()) {
        (Some(caption), _) => write!(text, "{caption}"),
        (None, Some(name)) => write!(text, "[{name}: {kind}, {bytes} bytes]"),
        (None, None) => write!(text, "[{kind}, {bytes} bytes]"),
    };
}
