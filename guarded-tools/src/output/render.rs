//! Turns what a tool returned into a result: cut to size, and marked if it is external data.

use std::fmt::Write;

use super::marking::{cut, wrap};
use super::result::CallResult;
use crate::contain::Fault;
use crate::declare::{Failure, Produced};
use crate::{Media, Reason};

pub(crate) struct Renderer {
    pub tool: &'static str,
    pub is_source: bool,
    pub is_sink: bool,
    pub max_output_bytes: usize,
    pub max_media_bytes: usize,
}

impl Renderer {
    #[inline(always)]
    pub fn render(&self, ran: Result<Result<Produced, Failure>, Fault>) -> CallResult {
        match ran {
            Ok(Ok(produced)) if produced.media.is_empty() => self.output(produced),
            Ok(Ok(produced)) => self.with_media(produced),
            Ok(Err(failure)) => self.failure(Reason::ToolFailed, failure),
            Err(fault) => CallResult::fault("the tool", &fault, self.is_sink),
        }
    }

    #[inline(always)]
    fn output(&self, Produced { text, media, errors }: Produced) -> CallResult {
        CallResult { error: errors, ..CallResult::done(self.for_model(text), media) }
    }

    fn with_media(&self, mut produced: Produced) -> CallResult {
        let bytes: usize = produced.media.iter().map(|medium| medium.bytes().len()).sum();
        let limit = self.max_media_bytes;
        if bytes > limit {
            // Half an image is no image, so media are never cut.
            let message = format!(
                "The tool ran, but its result has {bytes} bytes of media, and at most {limit} can \
                 be passed on."
            );
            return CallResult::saying(Reason::ToolFailed, Some(&message)).because(message);
        }
        produced.media.iter().for_each(|medium| describe(medium, &mut produced.text));
        self.output(produced)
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

    #[inline(always)]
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
