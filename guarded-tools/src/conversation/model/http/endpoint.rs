//! Where requests go, and with which key. No error repeats a URL or a header's value.

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::settings::{Environment, Settings, invalid};
use crate::Provider::{self, *};
use crate::sys::http;
use crate::{Error, ErrorKind};

const ANTHROPIC_VERSION: &str = "2026-10-21";

/// A header of one of these names that is set in code stands for the key.
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

pub(super) struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
    /// What a refused key's error adds.
    pub key_advice: String,
}

impl Endpoint {
    pub fn new(settings: &Settings, environment: Environment) -> Result<Self, Error> {
        // What the environment has is for the provider, and not for a server that the code chose.
        let environment = match settings.base_url {
            Some(_) => Environment(&|_| None),
            None => environment,
        };
        let url = url(settings, environment)?;
        let (key, key_advice) = key(settings, environment)?;
        let key = key.map(|key| match settings.provider {
            Gemini | GeminiInteractions => ("x-goog-api-key".to_owned(), key),
            _ => ("authorization".to_owned(), format!("Bearer {}", key.trim())),
        });
        let usual = usual_headers(settings.provider, environment);
        let mut headers = HeaderMap::new();
        for (name, value) in key.iter().chain(&usual).chain(&settings.headers) {
            let name = HeaderName::try_from(name.trim());
            let name = name.map_err(|_| invalid("a header's name is not valid"))?;
            let mut value = HeaderValue::try_from(value.trim())
                .map_err(|_| invalid(format!("the value of the header `{name}` is not valid")))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(Self { url, headers, key_advice })
    }

    /// `text` without the keys, which servers repeat in their errors. A stand-in such as `none` stays.
    pub fn redact(&self, text: &str) -> String {
        let words = ["auth", "key", "token", "secret", "cookie"];
        let is_secret = |name: &HeaderName| words.iter().any(|word| name.as_str().contains(word));
        let values = self.headers.iter().filter(|(name, _)| is_secret(name));
        let secrets = values.filter_map(|(_, value)| value.to_str().ok()?.rsplit(' ').next());
        let secrets = secrets.filter(|secret| secret.len() >= 8);
        secrets.fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[key]").replace(&secret.replace('/', "\\/"), "[key]")
        })
    }

    /// The scheme, the host and the port. The rest of a URL can hold a key.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

fn key(settings: &Settings, environment: Environment) -> Result<(Option<String>, String), Error> {
    let variables: &[_] = match settings.provider {
        Anthropic => &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        Gemini | GeminiInteractions => &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        Bedrock => &["AWS_BEARER_TOKEN_BEDROCK"],
        _ => &["OPENAI_API_KEY"],
    };
    let is_key = |name: &str| KEY_HEADERS.iter().any(|key| name.trim().eq_ignore_ascii_case(key));
    let missing = |message: String| Err(Error::new(ErrorKind::InvalidKey, message));
    if settings.key.as_ref().is_some_and(|key| key.trim().is_empty()) {
        return missing("the key that was passed to `key` is empty".to_owned());
    }
    if settings.key.is_some() || settings.headers.iter().any(|(name, _)| is_key(name)) {
        return Ok((settings.key.clone(), "the key was set in code".to_owned()));
    }
    if settings.base_url.is_some() {
        let advice =
            format!("no key was sent: a `base_url` gets one from `key`, not {}", variables[0]);
        return Ok((None, advice));
    }
    match variables.iter().find_map(|name| Some((name, environment.get(name)?))) {
        Some((name, key)) => Ok((Some(key), format!("the key is from {name}"))),
        None => missing(format!("there is no API key: set {}", variables.join(" or "))),
    }
}

fn usual_headers(provider: Provider, environment: Environment) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    let mut add = |name: &str, value: &str| headers.push((name.to_owned(), value.to_owned()));
    add("content-type", "application/json");
    add("user-agent", concat!("guarded-tools/", env!("CARGO_PKG_VERSION")));
    match provider {
        Anthropic => {
            add("anthropic-version", ANTHROPIC_VERSION);
            let custom = environment.get("ANTHROPIC_CUSTOM_HEADERS").unwrap_or_default();
            custom.lines().filter_map(|line| line.split_once(':')).for_each(|(n, v)| add(n, v));
        }
        OpenAiChat | OpenAiResponses => {
            environment.get("OPENAI_ORG_ID").inspect(|id| add("openai-organization", id));
            environment.get("OPENAI_PROJECT_ID").inspect(|id| add("openai-project", id));
        }
        _ => {}
    }
    headers
}

fn url(settings: &Settings, environment: Environment) -> Result<Url, Error> {
    let Settings { provider, name, streams, .. } = settings;
    if name.trim().is_empty() {
        return Err(invalid("the model's name is empty"));
    }
    let mut url = base_url(settings, environment)?;
    let version = environment.get("GOOGLE_GENAI_API_VERSION");
    let version = version.as_deref().unwrap_or("v1beta");
    let method;
    let path: &[&str] = match provider {
        OpenAiResponses => &["responses"],
        OpenAiChat => &["chat", "completions"],
        Anthropic => &["v1", "messages"],
        GeminiInteractions => &[version, "interactions"],
        Gemini => {
            let is_kind = |(kind, _): &(&str, &str)| matches!(*kind, "models" | "tunedModels");
            let (kind, name) = name.split_once('/').filter(is_kind).unwrap_or(("models", name));
            method = format!(
                "{name}:{}",
                if *streams { "streamGenerateContent" } else { "generateContent" }
            );
            &[version, kind, &method]
        }
        Bedrock => &["model", name, "converse"],
        Mcp => return Err(invalid("MCP is not the API of a model")),
    };
    url.path_segments_mut().expect("a URL of HTTP has a path").pop_if_empty().extend(path);
    if *provider == Gemini && *streams {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    Ok(url)
}

fn base_url(settings: &Settings, environment: Environment) -> Result<Url, Error> {
    let (variable, default) = match settings.provider {
        Anthropic => ("ANTHROPIC_BASE_URL", Some("https://api.anthropic.com")),
        Gemini | GeminiInteractions => {
            ("GOOGLE_GEMINI_BASE_URL", Some("https://generativelanguage.googleapis.com"))
        }
        Bedrock => ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", None),
        _ => ("OPENAI_BASE_URL", Some("https://api.openai.com/v1")),
    };
    let (source, text) = match (&settings.base_url, environment.get(variable), default) {
        (Some(url), ..) => ("`base_url`", url.clone()),
        (_, Some(url), _) => (variable, url),
        (_, _, Some(url)) => (variable, url.to_owned()),
        _ => (variable, bedrock_url(environment)?),
    };
    let example = "write one like https://example.com/v1";
    http::url(&text).ok_or_else(|| invalid(format!("{source} is not a URL of HTTP; {example}")))
}

fn bedrock_url(environment: Environment) -> Result<String, Error> {
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let region = environment.first(&["AWS_REGION", "AWS_DEFAULT_REGION"]).filter(is_name);
    let region = region.ok_or_else(|| invalid("set AWS_REGION to a region, such as us-east-1"))?;
    Ok(format!("https://bedrock-runtime.{region}.amazonaws.com"))
}
