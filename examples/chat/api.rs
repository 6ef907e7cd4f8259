//! What `Provider` leaves to the host: addresses, keys, the rest of the request, and HTTP.

use std::time::Duration;

use guarded_tools::{ErrorKind, Provider};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Result;
use crate::options::Options;

/// A Bedrock model can be an ARN, with slashes and colons.
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Api {
    options: Options,
    system: String,
    http: ureq::Agent,
}

impl Api {
    pub fn new(options: Options, system: String) -> Self {
        #[allow(deprecated, reason = "`ring` lacks post-quantum keys, but builds much faster")]
        let crypto = rustls::crypto::ring::default_provider();
        // It fails only if there is one already.
        _ = crypto.install_default();
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the key's header to another host.
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(300)));
        Self { options, system, http: config.build().into() }
    }

    pub fn provider(&self) -> Provider {
        self.options.provider
    }

    pub fn user_message(&self, text: &str) -> Value {
        match self.provider() {
            Provider::Gemini => json!({ "role": "user", "parts": [{ "text": text }] }),
            Provider::Bedrock => json!({ "role": "user", "content": [{ "text": text }] }),
            _ => json!({ "role": "user", "content": text }),
        }
    }

    /// The text of a successful response. `first` is for the request that follows the user's message.
    pub fn send(&self, history: &[Value], tools: &Value, first: bool) -> Result<String> {
        let (url, mut body) = self.request(history, tools);
        if first && self.options.force_call {
            self.force_call(&mut body);
        }
        let mut request = self.http.post(&url).content_type("application/json");
        if self.provider() == Provider::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &self.options.key {
            request = match self.provider() {
                Provider::Anthropic => request.header("x-api-key", key),
                Provider::Gemini => request.header("x-goog-api-key", key),
                _ => request.header("authorization", format!("Bearer {key}")),
            };
        }
        let unanswered = |error| format!("no answer from {url}: {error}");
        let mut response = request.send(body.to_string()).map_err(unanswered)?;
        let text = response.body_mut().read_to_string().map_err(unanswered)?;
        if response.status().is_success() {
            return Ok(text);
        }
        let cause = match self.provider().parse(&text) {
            Err(error) if error.kind() == ErrorKind::ProviderError => error.to_string(),
            _ => text.trim().chars().take(300).collect(),
        };
        Err(format!("{url} answered {}: {cause}", response.status()).into())
    }

    fn request(&self, history: &[Value], tools: &Value) -> (String, Value) {
        let Self { options: Options { model, max_tokens, base_url, .. }, system, .. } = self;
        let in_path = utf8_percent_encode(model.trim_start_matches("models/"), PATH_SEGMENT);
        match self.provider() {
            Provider::OpenAiResponses => (
                self.url("v1", "responses"),
                json!({
                    "model": model,
                    "instructions": system,
                    "input": history,
                    "tools": tools,
                    "max_output_tokens": max_tokens,
                }),
            ),
            Provider::OpenAiChat => {
                let mut messages = vec![json!({ "role": "system", "content": system })];
                messages.extend_from_slice(history);
                let body = json!({
                    "model": model,
                    "messages": messages,
                    "tools": tools,
                    "max_completion_tokens": max_tokens,
                });
                (self.url("v1", "chat/completions"), body)
            }
            Provider::Anthropic => (
                self.url("v1", "messages"),
                json!({
                    "model": model,
                    "system": system,
                    "messages": history,
                    "tools": tools,
                    "max_tokens": max_tokens,
                }),
            ),
            Provider::Gemini => (
                self.url("v1beta", &format!("models/{in_path}:generateContent")),
                json!({
                    "systemInstruction": { "parts": [{ "text": system }] },
                    "contents": history,
                    "tools": tools,
                    "generationConfig": { "maxOutputTokens": max_tokens },
                }),
            ),
            Provider::Bedrock => (
                format!("{base_url}/model/{in_path}/converse"),
                json!({
                    "system": [{ "text": system }],
                    "messages": history,
                    "toolConfig": { "tools": tools },
                    "inferenceConfig": { "maxTokens": max_tokens },
                }),
            ),
            other => unreachable!("the options never choose {other:?}"),
        }
    }

    fn force_call(&self, body: &mut Value) {
        match self.provider() {
            Provider::Anthropic => body["tool_choice"]["type"] = "any".into(),
            Provider::Gemini => body["toolConfig"]["functionCallingConfig"]["mode"] = "ANY".into(),
            Provider::Bedrock => body["toolConfig"]["toolChoice"]["any"] = json!({}),
            _ => body["tool_choice"] = "required".into(),
        }
    }

    /// Servers document their base URL with or without the API's version.
    fn url(&self, version: &str, endpoint: &str) -> String {
        let base = &self.options.base_url;
        let is_version = |segment: &str| {
            segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric))
        };
        match base.split('/').skip(3).any(is_version) {
            true => format!("{base}/{endpoint}"),
            false => format!("{base}/{version}/{endpoint}"),
        }
    }
}
