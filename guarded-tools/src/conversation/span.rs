//! The `invoke_agent` span of OpenTelemetry's conventions for generative AI. It has no message's text.

use super::model::DynModel;
use super::step::Step;
use crate::Error;
use crate::session::guard::Guard;

#[cfg(feature = "tracing")]
pub(super) async fn invoke_agent(
    guard: &Guard,
    model: &dyn DynModel,
    run: impl Future<Output = Result<Step, Error>>,
) -> Result<Step, Error> {
    use tracing::Instrument;
    use tracing::field::{Empty, debug};

    let agent = guard.toolbox.grant.name;
    let span = tracing::info_span!(
        target: "guarded_tools",
        "invoke_agent",
        otel.name = format_args!("invoke_agent {agent}"),
        otel.kind = "internal",
        otel.status_code = Empty,
        gen_ai.operation.name = "invoke_agent",
        gen_ai.agent.name = agent,
        gen_ai.conversation.id = guard.state.id(),
        gen_ai.provider.name = super::model::span::provider_name(model.format()),
        gen_ai.request.model = model.maker(),
        "error.type" = Empty,
    );
    let step = run.instrument(span.clone()).await;
    if let Err(error) = &step {
        span.record("otel.status_code", "error").record("error.type", debug(error.kind()));
    }
    step
}

#[cfg(not(feature = "tracing"))]
pub(super) fn invoke_agent<F>(_: &Guard, _: &dyn DynModel, run: F) -> F
where
    F: Future<Output = Result<Step, Error>>,
{
    run
}
