//! What a model's user has set, and what the environment says.

use std::time::Duration;

use serde_json::Value;

use crate::{Error, ErrorKind, Provider};

#[derive(Clone)]
pub(super) struct Settings {
    pub provider: Provider,
    pub name: String,
    pub base_url: Option<String>,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub max_tokens: Option<u32>,
    pub extras: Vec<Value>,
    pub is_strict: bool,
    pub streams: bool,
    pub retries: usize,
    pub timeout: Option<Duration>,
}

/// Reads a variable. One that is blank counts as unset.
#[derive(Clone, Copy)]
pub(super) struct Environment<'a>(pub &'a dyn Fn(&str) -> Option<String>);

impl Settings {
    pub fn new(provider: Provider, name: String) -> Self {
        Self {
            provider,
            name,
            base_url: None,
            key: None,
            headers: Vec::new(),
            max_tokens: None,
            extras: Vec::new(),
            is_strict: true,
            // Bedrock's streams are not server-sent events.
            streams: provider != Provider::Bedrock,
            retries: match provider {
                Provider::Gemini | Provider::GeminiInteractions => 4,
                _ => 2,
            },
            timeout: None,
        }
    }

    /// How long the server may be silent. A response that is not streamed is silent until it is whole.
    pub fn silence(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(if self.streams { 300 } else { 600 }))
    }
}

impl Environment<'_> {
    pub fn get(self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn first(self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.get(name))
    }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidModel, message)
}
