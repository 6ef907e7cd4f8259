//! The command line and the environment.

use clap::{Parser, ValueEnum};
use guarded_tools::Provider;

use crate::Result;

const GOOGLE_KEYS: &[&str] = &["GEMINI_API_KEY", "GOOGLE_API_KEY"];

/// Talk to the CRM agent, played by a real model.
#[derive(Parser)]
#[command(name = "chat")]
pub struct Args {
    /// The API to speak, with the variable that holds its key.
    #[arg(long)]
    provider: Format,
    /// The model's name, as the provider lists it.
    #[arg(long)]
    model: String,
    /// Another server, such as a local one. The key is then optional.
    #[arg(long)]
    base_url: Option<String>,
    /// The most that the model may write in one turn.
    #[arg(long, default_value_t = 4096)]
    max_tokens: u32,
    /// For models and servers without strict tools, such as Amazon Nova, Groq and llama.cpp.
    #[arg(long)]
    no_strict: bool,
    /// Make the model start each answer with a call. Very small models need this.
    #[arg(long)]
    force_call: bool,
    /// Ask for each response whole.
    #[arg(long)]
    no_stream: bool,
    /// Make the model declare a plan before it reads or changes anything, and hold it to that.
    #[arg(long)]
    plan: bool,
    /// Forgive a small model's slips, such as a number in quotes.
    #[arg(long)]
    lenient: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// OPENAI_API_KEY
    #[value(alias = "openai")]
    OpenaiResponses,
    /// OPENAI_API_KEY
    OpenaiChat,
    /// ANTHROPIC_API_KEY
    Anthropic,
    /// GEMINI_API_KEY or GOOGLE_API_KEY
    Gemini,
    /// GEMINI_API_KEY or GOOGLE_API_KEY
    GeminiInteractions,
    /// AWS_BEARER_TOKEN_BEDROCK, for AWS_REGION or else us-east-1
    Bedrock,
}

pub struct Options {
    pub provider: Provider,
    pub model: String,
    pub base_url: String,
    pub key: Option<String>,
    pub max_tokens: u32,
    pub strict: bool,
    pub force_call: bool,
    pub stream: bool,
    pub plan: bool,
    pub lenient: bool,
}

impl Args {
    /// Fills in the provider's address and key.
    pub fn resolve(self, env: impl Fn(&str) -> Option<String>) -> Result<Options> {
        let Self {
            provider,
            model,
            base_url,
            max_tokens,
            no_strict,
            force_call,
            no_stream,
            plan,
            lenient,
        } = self;
        let env = |name: &str| Some(env(name)?.trim().to_owned()).filter(|value| !value.is_empty());
        let region = env("AWS_REGION").unwrap_or_else(|| "us-east-1".to_owned());
        let bedrock = format!("bedrock-runtime.{region}.amazonaws.com");
        let (openai, google) = ("api.openai.com", "generativelanguage.googleapis.com");
        let (provider, host, variables): (_, _, &[_]) = match provider {
            Format::OpenaiResponses => (Provider::OpenAiResponses, openai, &["OPENAI_API_KEY"]),
            Format::OpenaiChat => (Provider::OpenAiChat, openai, &["OPENAI_API_KEY"]),
            Format::Anthropic => (Provider::Anthropic, "api.anthropic.com", &["ANTHROPIC_API_KEY"]),
            Format::Gemini => (Provider::Gemini, google, GOOGLE_KEYS),
            Format::GeminiInteractions => (Provider::GeminiInteractions, google, GOOGLE_KEYS),
            Format::Bedrock => (Provider::Bedrock, &*bedrock, &["AWS_BEARER_TOKEN_BEDROCK"]),
        };
        let key = variables.iter().find_map(|name| env(name));
        let base_url = match base_url {
            Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
                url.trim_end_matches('/').to_owned()
            }
            Some(_) => Err("`--base-url` must start with http:// or https://")?,
            None if key.is_some() => format!("https://{host}"),
            None => Err(format!("set {}, or pass `--base-url`", variables[0]))?,
        };
        Ok(Options {
            provider,
            model,
            base_url,
            key,
            max_tokens,
            strict: !no_strict,
            force_call,
            stream: !no_stream,
            plan,
            lenient,
        })
    }
}
