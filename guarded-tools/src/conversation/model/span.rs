//! The `chat` span of OpenTelemetry's conventions for generative AI. It has no message's text.

use crate::{Error, Provider, Reply};

#[cfg(feature = "tracing")]
pub(super) async fn chat(
    provider: Provider,
    model: &str,
    request: impl Future<Output = Result<Reply, Error>>,
) -> Result<Reply, Error> {
    use tracing::Instrument;
    use tracing::field::{Empty, debug};

    let span = tracing::info_span!(
        target: "guarded_tools",
        "chat",
        otel.name = format_args!("chat {model}"),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = provider_name(provider),
        gen_ai.request.model = model,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        "error.type" = Empty,
    );
    let result = request.instrument(span.clone()).await;
    // OpenTelemetry has no unsigned numbers, and its bridge would make text of them.
    let count = |tokens: u64| i64::try_from(tokens).unwrap_or(i64::MAX);
    match &result {
        Ok(reply) => span
            .record("gen_ai.usage.input_tokens", count(reply.usage().input))
            .record("gen_ai.usage.output_tokens", count(reply.usage().output))
            .record("gen_ai.usage.cache_read.input_tokens", count(reply.usage().cached)),
        Err(error) => {
            span.record("otel.status_code", "error").record("error.type", debug(error.kind()))
        }
    };
    result
}

#[cfg(not(feature = "tracing"))]
pub(super) fn chat<F: Future<Output = Result<Reply, Error>>>(
    _: Provider,
    _: &str,
    request: F,
) -> F {
    request
}

/// The value of `gen_ai.provider.name`.
#[cfg(feature = "tracing")]
pub(crate) fn provider_name(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAiResponses | Provider::OpenAiChat => "openai",
        Provider::Anthropic => "anthropic",
        Provider::Gemini | Provider::GeminiInteractions => "gcp.gemini",
        Provider::Bedrock => "aws.bedrock",
        Provider::Mcp => "mcp",
    }
}
