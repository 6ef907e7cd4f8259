//! What `Provider` leaves to the host: addresses, keys, the rest of the request, and HTTP.

use std::io::{self, BufReader};
use std::time::Duration;

use guarded_tools::{ErrorKind, Provider, Reply};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::options::Options;
use crate::{Result, framing};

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

    pub fn add_user_message(&self, history: &mut Vec<Value>, text: &str) {
        // After an interrupted turn's results it is the user's turn already, and Bedrock wants the
        // roles to alternate.
        if let Some(last) = history.last_mut().filter(|last| last["role"] == "user")
            && let (Provider::Bedrock, Value::Array(blocks)) =
                (self.provider(), &mut last["content"])
        {
            return blocks.push(json!({ "text": text }));
        }
        history.push(self.user_message(text));
    }

    fn user_message(&self, text: &str) -> Value {
        match self.provider() {
            Provider::Gemini => json!({ "role": "user", "parts": [{ "text": text }] }),
            Provider::GeminiInteractions => {
                json!({ "type": "user_input", "content": [{ "type": "text", "text": text }] })
            }
            Provider::Bedrock => json!({ "role": "user", "content": [{ "text": text }] }),
            _ => json!({ "role": "user", "content": text }),
        }
    }

    /// Gives `show` the model's text as it comes. `first` is for the request that follows the
    /// user's message.
    pub fn send(
        &self,
        history: &[Value],
        tools: &Value,
        first: bool,
        mut show: impl FnMut(&str) -> io::Result<()>,
    ) -> Result<Reply> {
        let mut body = self.post(history, tools, first)?;
        let next_event = match body.mime_type() {
            Some("text/event-stream") => framing::server_sent_event,
            Some("application/vnd.amazon.eventstream") => framing::aws_event,
            _ => {
                let reply = self.provider().parse(&body.read_to_string()?)?;
                show(reply.text())?;
                return Ok(reply);
            }
        };
        let (mut stream, mut reader) = (self.provider().stream(), BufReader::new(body.as_reader()));
        while let Some(event) = next_event(&mut reader)? {
            show(&stream.push(&event)?)?;
        }
        Ok(stream.finish()?)
    }

    /// The body of a successful response.
    fn post(&self, history: &[Value], tools: &Value, first: bool) -> Result<ureq::Body> {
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
                Provider::Gemini | Provider::GeminiInteractions => {
                    request.header("x-goog-api-key", key)
                }
                _ => request.header("authorization", format!("Bearer {key}")),
            };
        }
        let unanswered = |error| format!("no answer from {url}: {error}");
        let mut response = request.send(body.to_string()).map_err(unanswered)?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        let text = response.body_mut().read_to_string().map_err(unanswered)?;
        let cause = match self.provider().parse(&text) {
            Err(error)
                if matches!(error.kind(), ErrorKind::ProviderError | ErrorKind::ReplyFailed) =>
            {
                error.to_string()
            }
            _ => text.trim().chars().take(300).collect(),
        };
        Err(format!("{url} answered {}: {cause}", response.status()).into())
    }

    pub fn request(&self, history: &[Value], tools: &Value) -> (String, Value) {
        let Self { options: Options { model, max_tokens, base_url, stream, .. }, system, .. } =
            self;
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
                    "stream": stream,
                }),
            ),
            Provider::OpenAiChat => {
                let mut messages = vec![json!({ "role": "system", "content": system })];
                messages.extend_from_slice(history);
                // OpenAI's newer models refuse the old key, and Mistral refuses the new one.
                let host = base_url.split('/').nth(2).unwrap_or_default();
                let is_openai = host == "api.openai.com" || host.ends_with(".openai.azure.com");
                let limit = if is_openai { "max_completion_tokens" } else { "max_tokens" };
                let body = json!({
                    "model": model,
                    "messages": messages,
                    "tools": tools,
                    limit: max_tokens,
                    "stream": stream,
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
                    "stream": stream,
                }),
            ),
            Provider::Gemini => (
                match stream {
                    true => self
                        .url("v1beta", &format!("models/{in_path}:streamGenerateContent?alt=sse")),
                    false => self.url("v1beta", &format!("models/{in_path}:generateContent")),
                },
                json!({
                    "systemInstruction": { "parts": [{ "text": system }] },
                    "contents": history,
                    "tools": tools,
                    "generationConfig": { "maxOutputTokens": max_tokens },
                }),
            ),
            Provider::GeminiInteractions => (
                self.url("v1beta", "interactions"),
                json!({
                    "model": model.trim_start_matches("models/"),
                    "system_instruction": system,
                    "input": history,
                    "tools": tools,
                    "generation_config": { "max_output_tokens": max_tokens },
                    "store": false,
                    "stream": stream,
                }),
            ),
            Provider::Bedrock => (
                format!(
                    "{base_url}/model/{in_path}/converse{}",
                    if *stream { "-stream" } else { "" }
                ),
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
            Provider::GeminiInteractions => body["generation_config"]["tool_choice"] = "any".into(),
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
