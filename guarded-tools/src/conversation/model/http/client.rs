//! The public type.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::Value;

use super::exchange::Exchange;
use super::settings::{Environment, Settings, invalid};
use crate::{Error, Model, Provider, Reply, ToolInfo, sys};

/// A [`Model`] that calls its provider's HTTP API, on tokio. It streams, except from Bedrock.
///
/// ```
/// use guarded_tools::{HttpModel, Provider};
/// use serde_json::json;
///
/// let hosted = HttpModel::new(Provider::Anthropic, "the-model's-name").max_tokens(4096);
/// let local = HttpModel::new(Provider::OpenAiChat, "qwen")
///     .base_url("http://localhost:8080/v1")
///     .non_strict()
///     .extra(json!({"temperature": 0}));
/// ```
///
/// At the first request, it reads the same variables as the provider's SDK. If you set
/// [`base_url`](Self::base_url), it reads none of them.
///
/// | Provider | Key | Base URL | Also read |
/// |---|---|---|---|
/// | OpenAI | `OPENAI_API_KEY` | `OPENAI_BASE_URL` | `OPENAI_ORG_ID`, `OPENAI_PROJECT_ID` |
/// | Anthropic | `ANTHROPIC_API_KEY`, else `ANTHROPIC_AUTH_TOKEN` | `ANTHROPIC_BASE_URL` | `ANTHROPIC_CUSTOM_HEADERS` |
/// | Gemini | `GOOGLE_API_KEY`, else `GEMINI_API_KEY` | `GOOGLE_GEMINI_BASE_URL` | `GOOGLE_GENAI_API_VERSION` |
/// | Bedrock | `AWS_BEARER_TOKEN_BEDROCK` | `AWS_ENDPOINT_URL_BEDROCK_RUNTIME` | `AWS_REGION`, else `AWS_DEFAULT_REGION` |
///
/// It follows no redirect. `Debug` shows no key, and a key that a server repeats is removed from
/// the error. Clones share their connections.
#[derive(Clone)]
#[must_use]
pub struct HttpModel {
    settings: Settings,
    exchange: Arc<OnceLock<Result<Exchange, Error>>>,
}

impl HttpModel {
    /// `name` is the model's, as its provider lists it.
    pub fn new(provider: Provider, name: impl Into<String>) -> Self {
        Self { settings: Settings::new(provider, name.into()), exchange: Arc::default() }
    }

    /// Sends requests to another server. As in the SDKs, OpenAI's URL includes `/v1`, and the
    /// others include no version.
    ///
    /// No key or header from the environment is sent there. If the server needs a key, pass it to
    /// [`key`](Self::key).
    pub fn base_url(self, url: impl Into<String>) -> Self {
        self.with(|settings| settings.base_url = Some(url.into()))
    }

    /// The API key, in place of the environment's.
    pub fn key(self, key: impl Into<String>) -> Self {
        self.with(|settings| settings.key = Some(key.into()))
    }

    /// Sets a header of every request. `authorization`, `x-api-key`, `api-key` or `x-goog-api-key`
    /// takes the place of the environment's key.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.with(|settings| settings.headers.push((name.into(), value.into())))
    }

    /// The most that the model may write in one turn. The default is the provider's, and 16,384 for
    /// Anthropic, which has none.
    pub fn max_tokens(self, tokens: u32) -> Self {
        self.with(|settings| settings.max_tokens = Some(tokens))
    }

    /// Merges an object of the provider's other fields into every request.
    ///
    /// `null` at its top removes a field, such as `store` for a server that refuses it. `tools` go
    /// after the agent's. The history and the system text cannot be set.
    pub fn extra(self, fields: Value) -> Self {
        self.with(|settings| settings.extras.push(fields))
    }

    /// Offers the tools as [`Provider::non_strict_definitions`], for a model or a server without
    /// strict mode.
    pub fn non_strict(self) -> Self {
        self.with(|settings| settings.is_strict = false)
    }

    /// Turns streaming off.
    pub fn unstreamed(self) -> Self {
        self.with(|settings| settings.streams = false)
    }

    /// How often a failed request is sent again. The default is 2, and 4 for Gemini.
    ///
    /// A request is retried after a failed connection, a time-out before the response, or the
    /// status 408, 409, 429 or 500 and up. The waits double from 0.5 to 8 seconds, and each is
    /// shortened at random by up to half. The headers `retry-after-ms`, `retry-after` and
    /// `x-should-retry` override that, and a wait of over two minutes ends the retries. A response
    /// that has begun is never retried: call [`resume`](crate::Conversation::resume).
    pub fn retries(self, retries: usize) -> Self {
        self.with(|settings| settings.retries = retries)
    }

    /// How long the server may send nothing. The default is 5 minutes, and 10 without a stream.
    /// Connecting may take 5 seconds.
    pub fn timeout(self, silence: Duration) -> Self {
        self.with(|settings| settings.timeout = Some(silence))
    }

    /// Checks the key and the settings without sending anything, so that a mistake shows at
    /// start-up.
    ///
    /// # Errors
    ///
    /// [`InvalidKey`](crate::ErrorKind::InvalidKey) if there is no key, and
    /// [`InvalidModel`](crate::ErrorKind::InvalidModel) if a setting cannot work.
    pub fn check(&self) -> Result<(), Error> {
        self.exchange().map(drop)
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        Self { exchange: Arc::default(), ..self }
    }

    fn exchange(&self) -> Result<&Exchange, Error> {
        let make = || Exchange::new(&self.settings, Environment(&|name| std::env::var(name).ok()));
        self.exchange.get_or_init(make).as_ref().map_err(Error::duplicate)
    }
}

impl Model for HttpModel {
    fn provider(&self) -> Provider {
        self.settings.provider
    }

    fn name(&self) -> &str {
        &self.settings.name
    }

    async fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, Error> {
        if !sys::is_in_runtime() {
            return Err(invalid("`HttpModel` needs a tokio runtime, as from `#[tokio::main]`"));
        }
        self.exchange()?.run(body, on_text).await
    }

    fn definitions(&self, tools: &[ToolInfo]) -> Value {
        let mut definitions = match self.settings.is_strict {
            true => self.provider().definitions(tools),
            false => self.provider().non_strict_definitions(tools),
        };
        let more = self.settings.extras.iter().filter_map(|extra| extra["tools"].as_array());
        if let Some(list) = definitions.as_array_mut() {
            list.extend(more.flatten().cloned());
        }
        definitions
    }
}

/// A key can be in a header, in the URL or among the extra fields, so none of them is shown.
impl fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModel")
            .field("provider", &self.settings.provider)
            .field("name", &self.settings.name)
            .finish_non_exhaustive()
    }
}
