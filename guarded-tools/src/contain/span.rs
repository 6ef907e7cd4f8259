//! The span of a call, which is an `execute_tool` span of OpenTelemetry's conventions for generative
//! AI. Without the `tracing` feature it is nothing.

use crate::{Reason, Status};

#[derive(Clone)]
pub(crate) struct CallSpan(#[cfg(feature = "tracing")] tracing::Span);

#[cfg(feature = "tracing")]
impl CallSpan {
    pub fn none() -> Self {
        Self(tracing::Span::none())
    }

    /// `tool` is absent for a name that the model made up, which has no place in a log.
    pub fn new(agent: &'static str, tool: Option<&'static str>) -> Self {
        use tracing::field::Empty;
        let span = tracing::info_span!(
            target: "guarded_tools",
            "tool_call",
            agent,
            tool,
            status = Empty,
            reason = Empty,
            otel.name = format_args!("execute_tool{}{}", tool.map_or("", |_| " "), tool.unwrap_or("")),
            otel.status_code = Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = tool,
            "gen_ai.tool.type" = "function",
            "error.type" = Empty,
        );
        Self(span)
    }

    pub fn in_scope<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.in_scope(work)
    }

    pub fn record(&self, status: Status, reason: Option<Reason>) {
        self.0.record("status", status.as_str());
        if let Some(reason) = reason {
            self.0.record("reason", reason.as_str());
            if matches!(status, Status::Failed | Status::Refused) {
                self.0.record("otel.status_code", "error").record("error.type", reason.as_str());
            }
        }
    }
}

#[cfg(not(feature = "tracing"))]
impl CallSpan {
    #[inline]
    pub fn none() -> Self {
        Self()
    }

    #[inline]
    pub fn new(_agent: &'static str, _tool: Option<&'static str>) -> Self {
        Self()
    }

    pub fn in_scope<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline]
    pub fn record(&self, _: Status, _: Option<Reason>) {}
}
