//! The command line.

use clap::{Parser, ValueEnum};
use guarded_tools::{HttpModel, Provider};

/// Talk to the CRM agent, played by a real model.
#[derive(Parser)]
#[command(name = "chat")]
pub struct Options {
    /// The API to speak, with the variable that holds its key.
    #[arg(long)]
    provider: Format,
    /// The model's name, as the provider lists it.
    #[arg(long)]
    model: String,
    /// A server that needs no key, such as http://127.0.0.1:8080/v1 for OpenAI's formats.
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
    pub force_call: bool,
    /// Ask for each response whole.
    #[arg(long)]
    no_stream: bool,
    /// Make the model declare a plan before it reads or changes anything, and hold it to that.
    #[arg(long)]
    pub plan: bool,
    /// Forgive a small model's slips, such as a number in quotes.
    #[arg(long)]
    pub lenient: bool,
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
    /// GOOGLE_API_KEY or GEMINI_API_KEY
    Gemini,
    /// GOOGLE_API_KEY or GEMINI_API_KEY
    GeminiInteractions,
    /// AWS_BEARER_TOKEN_BEDROCK, with AWS_REGION
    Bedrock,
}

impl Options {
    pub fn model(&self) -> HttpModel {
        let provider = match self.provider {
            Format::OpenaiResponses => Provider::OpenAiResponses,
            Format::OpenaiChat => Provider::OpenAiChat,
            Format::Anthropic => Provider::Anthropic,
            Format::Gemini => Provider::Gemini,
            Format::GeminiInteractions => Provider::GeminiInteractions,
            Format::Bedrock => Provider::Bedrock,
        };
        let mut model = HttpModel::new(provider, &self.model).max_tokens(self.max_tokens);
        if let Some(url) = &self.base_url {
            model = model.base_url(url);
        }
        if self.no_strict {
            model = model.non_strict();
        }
        if self.no_stream {
            model = model.unstreamed();
        }
        model
    }
}
