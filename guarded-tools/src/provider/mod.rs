//! Each provider's wire format. Nothing here does I/O.
//!
//! Each API has a folder: `request` writes definitions and results, `reply` reads a response, and
//! `stream` adds events up to one. These folders use `common`, and never each other.

mod anthropic;
mod bedrock;
mod common;
mod gemini;
mod gemini_interactions;
mod history;
mod mcp;
mod openai_chat;
mod openai_responses;
mod stream;

use std::borrow::Borrow;

use serde_json::Value;

use self::common::api::Api;
pub(crate) use self::history::{CallOutput, Entry, ModelTurn, Transcript};
#[cfg(feature = "mcp")]
pub(crate) use self::mcp::outcome as mcp_result;
pub use self::stream::ReplyStream;
use crate::{Error, Reply, Status, ToolInfo, Turn};

/// A model API's format for tool definitions, calls and results.
///
/// It only converts: send the requests with any HTTP client or SDK.
///
/// ```
/// use guarded_tools::{Provider, Session, agent, tool};
/// use serde_json::json;
///
/// /// Add two numbers.
/// #[tool(permissions = "none", irreversible = false, external_data = false)]
/// fn add(a: u8, b: u8) -> u16 {
///     u16::from(a) + u16::from(b)
/// }
///
/// #[agent(permissions = "none", tools(add))]
/// struct Calculator;
///
/// # guarded_tools::block_on(async {
/// let (provider, session) = (Provider::Anthropic, Session::new(Calculator));
/// let tools = provider.definitions(session.tools());
/// let mut messages = vec![json!({"role": "user", "content": "What is 2 + 3?"})];
///
/// // Send `tools` and `messages`, and get this back.
/// let response = r#"{"role": "assistant", "stop_reason": "tool_use", "content": [
///     {"type": "tool_use", "id": "toolu_1", "name": "add", "input": {"a": 2, "b": 3}}
/// ]}"#;
///
/// let reply = provider.parse(response)?;
/// let turn = session.answer(&reply).await?;
/// messages.extend_from_slice(reply.messages());
/// messages.extend(provider.results(&turn).expect("no call waits for approval"));
///
/// assert_eq!(tools[0]["strict"], true);
/// assert_eq!(messages[2]["content"][0]["content"], "5");
/// # Ok::<(), guarded_tools::Error>(()) }).unwrap();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Responses API. The history is the request's `input`.
    OpenAiResponses,
    /// OpenAI's Chat Completions API, and the many servers that copy it.
    OpenAiChat,
    /// Anthropic's Messages API.
    Anthropic,
    /// Gemini's `generateContent`. The history is the request's `contents`.
    Gemini,
    /// Amazon Bedrock's Converse API. The definitions go in `toolConfig.tools`.
    Bedrock,
    /// The Model Context Protocol, as a server speaks it: the `tools` of `tools/list`, a
    /// `tools/call` request in place of a response, and that request's `result`. A server cannot see
    /// what the model has read, so each call counts as made after external data.
    Mcp,
    /// Gemini's Interactions API. The history is the request's `input`, a list of steps.
    GeminiInteractions,
}

impl Provider {
    /// The array for a request's `tools` field. The same tools always give the same bytes.
    ///
    /// A rule that the provider's schemas cannot state moves into a description, and the session
    /// still enforces it. Tools are strict, in the order given, as far as the provider's published
    /// limits allow. Those limits count a whole request, so pass all of its tools in one call.
    pub fn definitions(self, tools: impl IntoIterator<Item = impl Borrow<ToolInfo>>) -> Value {
        self.define(tools, true)
    }

    /// [`definitions`](Self::definitions) with strict mode off, for a model or a server without it.
    ///
    /// OpenAI's and Anthropic's then suit the servers that copy these APIs, and Bedrock's suit the
    /// models that refuse `strict`. Gemini's and MCP's have no such flag, and are the same.
    pub fn non_strict_definitions(
        self,
        tools: impl IntoIterator<Item = impl Borrow<ToolInfo>>,
    ) -> Value {
        self.define(tools, false)
    }

    /// Reads the body of a response that was not streamed. Of several candidates it takes the first.
    ///
    /// Pass the text as it arrived: a detour through a [`Value`] hides repeated keys.
    ///
    /// # Errors
    ///
    /// If the body is the API's error or is malformed, if it is over 16 MiB or its turn has over
    /// 500,000 JSON values, or if the turn was cut off, was filtered or failed. No call of such a
    /// turn may run, so none is returned.
    pub fn parse(self, response: &str) -> Result<Reply, Error> {
        self.api().parse(response, None)
    }

    /// Starts to read one streamed response.
    pub fn stream(self) -> ReplyStream {
        ReplyStream::new(self.api())
    }

    /// What to append to the history after [`Reply::messages`]: exactly one result for each call.
    /// Chat Completions gets one more message if the results have images.
    ///
    /// `None` while a call is pending. [`Session::resolve`](crate::Session::resolve) then gives the
    /// turn to pass here.
    pub fn results(self, turn: &Turn) -> Option<Vec<Value>> {
        let outcomes = turn.outcomes();
        if outcomes.iter().any(|outcome| outcome.status() == Status::Pending) {
            return None;
        }
        let (results, mut room) =
            (Vec::from_iter(outcomes.iter().map(Into::into)), self.api().room);
        Some(if results.is_empty() {
            Vec::new()
        } else {
            (self.api().results)(&results, &mut room)
        })
    }

    /// The error of a response whose status is no success, whatever its body is.
    #[cfg(feature = "http")]
    pub(crate) fn failure(self, status: u16, body: &str) -> Error {
        self.api().failure(status, body)
    }

    fn define(self, tools: impl IntoIterator<Item = impl Borrow<ToolInfo>>, strict: bool) -> Value {
        let tools: Vec<ToolInfo> = tools.into_iter().map(|tool| *tool.borrow()).collect();
        (self.api().definitions)(&tools, strict)
    }

    fn api(self) -> &'static Api {
        match self {
            Self::OpenAiResponses => &openai_responses::API,
            Self::OpenAiChat => &openai_chat::API,
            Self::Anthropic => &anthropic::API,
            Self::Gemini => &gemini::API,
            Self::GeminiInteractions => &gemini_interactions::API,
            Self::Bedrock => &bedrock::API,
            Self::Mcp => &mcp::API,
        }
    }
}
