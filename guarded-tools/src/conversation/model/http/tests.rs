//! What the environment and a server's hints lead to. Nothing here sends a request.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use super::endpoint::Endpoint;
use super::retry::Retry;
use super::settings::{Environment, Settings};
use crate::Provider::{self, *};
use crate::{Error, ErrorKind};

fn endpoint(settings: &Settings, variables: &[(&str, &str)]) -> Result<Endpoint, Error> {
    let read = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Endpoint::new(settings, Environment(&read))
}

fn settings(provider: Provider) -> Settings {
    Settings::new(provider, "m".to_owned())
}

const GOOGLE: &str = "https://generativelanguage.googleapis.com";

/// The variables of the key and of the base URL, the default base URL, and the path.
const PROVIDERS: [(Provider, &str, &str, &str, &str); 6] = [
    (
        OpenAiResponses,
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        "/responses",
    ),
    (
        OpenAiChat,
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        "/chat/completions",
    ),
    (
        Anthropic,
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "/v1/messages",
    ),
    (
        Gemini,
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        GOOGLE,
        "/v1beta/models/m:streamGenerateContent?alt=sse",
    ),
    (
        GeminiInteractions,
        "GOOGLE_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        GOOGLE,
        "/v1beta/interactions",
    ),
    (
        Bedrock,
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        "https://bedrock-runtime.eu-west-1.amazonaws.com",
        "/model/m/converse",
    ),
];

fn has(endpoint: &Endpoint, text: &str) -> bool {
    endpoint.headers.values().any(|value| value.to_str().unwrap().contains(text))
}

#[test]
fn keys_and_urls_come_from_the_usual_variables() {
    for (provider, key, base, default, path) in PROVIDERS {
        let region = ("AWS_REGION", "eu-west-1");
        let usual =
            endpoint(&settings(provider), &[(key, "s3cret\n"), (base, ""), region]).unwrap();
        assert_eq!(usual.url.as_str(), format!("{default}{path}"));
        assert!(has(&usual, "s3cret") && !format!("{:?}", usual.headers).contains("s3cret"));

        let moved = endpoint(&settings(provider), &[(key, "s3cret"), (base, "https://a.test/b/")]);
        assert_eq!(moved.unwrap().url.as_str(), format!("https://a.test/b{path}"));

        let missing = endpoint(&settings(provider), &[(key, " "), region]).err().unwrap();
        assert!(missing.kind() == ErrorKind::InvalidKey && missing.to_string().contains(key));
    }
}

#[test]
fn a_base_url_in_code_gets_nothing_from_the_environment() {
    for (provider, .., path) in PROVIDERS {
        let settings = Settings { base_url: Some("https://a.test".into()), ..settings(provider) };
        let endpoint =
            Endpoint::new(&settings, Environment(&|_| Some("x: s3cret".into()))).unwrap();
        assert_eq!(endpoint.url.as_str(), format!("https://a.test{path}"));
        assert!(!has(&endpoint, "s3cret"));
    }
}

#[test]
fn a_key_in_code_replaces_the_environments() {
    let headers = vec![("X-Api-Key".to_owned(), "mine".to_owned())];
    let by_header = Settings { headers, ..settings(Anthropic) };
    for settings in [by_header, Settings { key: Some("mine".into()), ..settings(Anthropic) }] {
        let endpoint = endpoint(&settings, &[("ANTHROPIC_API_KEY", "s3cret")]).unwrap();
        assert!(has(&endpoint, "mine") && !has(&endpoint, "s3cret"));
    }
}

#[test]
fn bedrock_needs_a_region() {
    for region in ["", "a.test/"] {
        let variables = [("AWS_BEARER_TOKEN_BEDROCK", "k"), ("AWS_REGION", region)];
        let error = endpoint(&settings(Bedrock), &variables).err().unwrap();
        assert!(
            error.kind() == ErrorKind::InvalidModel && error.to_string().contains("AWS_REGION")
        );
    }
}

#[test]
fn a_servers_hints_decide_the_wait() {
    let of = |status: u16, headers: &[(&'static str, &str)]| {
        let header = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        Retry::of(status.try_into().unwrap(), &headers.iter().map(header).collect::<HeaderMap>())
    };
    let after = |milliseconds| Retry::After(Duration::from_millis(milliseconds));
    for status in [408, 409, 429, 500, 529] {
        assert_eq!(of(status, &[]), Retry::WithBackOff);
        assert_eq!(of(status, &[("x-should-retry", "false")]), Retry::Never);
    }
    assert_eq!(of(400, &[("retry-after", "1")]), Retry::Never);
    assert_eq!(of(400, &[("x-should-retry", "true")]), Retry::WithBackOff);
    assert_eq!(of(429, &[("retry-after", "1.5")]), after(1500));
    assert_eq!(of(429, &[("retry-after", "9"), ("retry-after-ms", "250")]), after(250));
    assert_eq!(of(429, &[("retry-after", "120")]), after(120_000));
    for (hint, retry) in [
        ("121", Retry::Never),
        ("1e999", Retry::Never),
        ("-1", Retry::WithBackOff),
        ("NaN", Retry::WithBackOff),
        ("soon", Retry::WithBackOff),
    ] {
        assert_eq!(of(429, &[("retry-after", hint)]), retry);
    }
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
    assert!(
        matches!(of(503, &[("retry-after", &date)]), Retry::After(wait) if wait.as_secs() > 60)
    );
}
