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
/// It only converts, so you can send the requests with any HTTP client or SDK. Prefer
/// [`OpenAiResponses`](Self::OpenAiResponses) for OpenAI's own models, because the newer ones
/// refuse tools on Chat Completions while they reason.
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
///
/// Bedrock requires the roles to alternate. If results come directly before the user's text, put
/// both in one message.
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
    /// The server's side of the Model Context Protocol. `definitions` gives the `tools` of
    /// `tools/list`, `parse` reads a `tools/call` request, and `results` gives that request's
    /// `result`.
    ///
    /// A server cannot see what the client's model has read, so each call [exposes](crate#exposed)
    /// the session, with the source `mcp_client`.
    Mcp,
    /// Gemini's Interactions API. The history is the request's `input`, a list of steps.
    GeminiInteractions,
}

impl Provider {
    /// The array for a request's `tools` field. Pass all of a request's tools in one call.
    ///
    /// The same tools always give the same bytes, which prompt caches and Anthropic's thinking
    /// signatures need. Properties are in declaration order, or sorted by name without the feature
    /// `preserve_order`.
    ///
    /// # Rules in each provider's schemas
    ///
    /// A rule that a provider's schemas cannot state is *moved* into the description, as a sentence
    /// such as `A string of 1 to 80 characters.` The session enforces every rule either way.
    ///
    /// | Rule | OpenAI strict | Anthropic and Bedrock strict | Gemini | Not strict, and MCP |
    /// |---|---|---|---|---|
    /// | An optional or defaulted field | required, may be `null` | not required | not required | not required |
    /// | `min`, `max` | kept | moved | kept | kept |
    /// | `min`, `max` from 2^53 on | moved | moved | moved | moved |
    /// | The range of an 8- or 16-bit type, and 0 for unsigned | kept | moved | kept | kept |
    /// | The range of a 32-bit type | kept | dropped | kept | kept |
    /// | The range of a 64-bit type | dropped | dropped | dropped | dropped |
    /// | `min_len`, `max_len` | kept | moved | moved | kept |
    /// | `pattern` | kept; moved if it has `\b` or `\B` | moved | moved | kept |
    /// | `min_items`, `max_items` | kept | moved, except `minItems` up to 1 | kept | kept |
    /// | A constant `default` | moved | moved | moved | kept |
    /// | `at_least_one`; `parse`, with its `min` and `max` | moved | moved | moved | moved |
    /// | `one_of` | kept | kept | kept | kept |
    /// | The formats `date-time`, `time`, `date`, `duration`, `email`, `hostname`, `ipv4`, `ipv6` and `uuid` | kept | kept | kept | kept |
    /// | Any other `format` | moved | moved | kept | kept |
    /// | That a set's items differ; the number of a map's keys | moved | moved | moved | kept |
    /// | An `open` argument | the tool is not strict | the tool is not strict | kept | kept |
    /// | A field for which `null` differs from absent | the tool is not strict | kept | kept | kept |
    /// | `trim`, `check`, a computed `default` | dropped | dropped | dropped | dropped |
    ///
    /// `at_least_one` is moved because OpenAI and Anthropic refuse a union at the root of a schema.
    ///
    /// # Strict mode
    ///
    /// Tools are made strict in the order given, as long as they fit the provider's limits. Any
    /// other tool gets the last column's schema, so list first the tools that most need strict
    /// mode.
    ///
    /// - OpenAI's limits are for each tool: 10 levels of nesting, 5,000 properties, 1,000 enum
    ///   values, 120,000 characters of names and enum values, and 15,000 characters in an enum of
    ///   over 250 values. No enum value may have a quote, a backslash or a control character. No
    ///   two variants may start with the same field, unless that field is their tag.
    /// - Anthropic's and Bedrock's limits are for the whole request: 20 tools, 24 optional fields
    ///   and 16 unions. An enum with data, an `Option<Option<T>>` and an `Option` in a `Vec` are
    ///   unions.
    /// - Gemini's strict mode is set on the request. Set `toolConfig.functionCallingConfig.mode` to
    ///   `"VALIDATED"`, or for Interactions `generation_config.tool_choice` to `"validated"`.
    ///
    /// If a provider limits the number of tools, as Gemini does to 512, narrow the session with
    /// [`only`](crate::SessionBuilder::only).
    ///
    /// # MCP annotations
    ///
    /// | Hint | True if the tool |
    /// |---|---|
    /// | `readOnlyHint` | is not a [sink](crate#sink) |
    /// | `destructiveHint` | is irreversible or has a permission other than `read`, since a write may overwrite |
    /// | `openWorldHint` | has `external_data`, a destination, `send` or `pay` |
    pub fn definitions(self, tools: impl IntoIterator<Item = impl Borrow<ToolInfo>>) -> Value {
        self.define(tools, true)
    }

    /// [`definitions`](Self::definitions) with strict mode off for every tool. Use it:
    ///
    /// - for Bedrock's models without strict mode, which are Amazon Nova and, reportedly, the newer
    ///   Claude models;
    /// - for servers that copy an API, such as llama.cpp and Groq, and for OpenAI's fine-tuned
    ///   models;
    /// - if Anthropic says that the compiled grammar is too large. That limit is not published.
    ///
    /// Gemini's and MCP's definitions are unchanged. The others leave out what such servers refuse:
    ///
    /// | Provider | Change | Reason |
    /// |---|---|---|
    /// | OpenAI, Anthropic | Each `pattern` moves to the description | llama.cpp knows only part of the syntax |
    /// | OpenAI, Anthropic | If a length or a count is above 500, all of that tool's move | llama.cpp refuses a rule that repeats 2,000 times |
    /// | OpenAI, Anthropic | Sets, the number of keys and the less common formats move | These servers also compile schemas |
    /// | OpenAI, Anthropic | No `required` beside empty `properties` | Groq is reported to refuse it |
    /// | Anthropic | No `strict` | Claude on Vertex is reported to refuse the key |
    /// | Bedrock | No `strict`, and no `additionalProperties` at the root | Nova accepts neither |
    pub fn non_strict_definitions(
        self,
        tools: impl IntoIterator<Item = impl Borrow<ToolInfo>>,
    ) -> Value {
        self.define(tools, false)
    }

    /// Reads the body of a response that was not streamed. If it has several candidates, this takes
    /// the first.
    ///
    /// Pass the text as it arrived, because parsing it into a [`Value`] first would hide repeated
    /// keys. A call's arguments may be an object where the format has a string, and may be absent,
    /// `null` or empty. A call's `namespace` is ignored, and OpenAI's formats may lack a stop
    /// reason.
    ///
    /// # What is repaired
    ///
    /// [`Reply::messages`] differs from the response only where the next request would fail. The
    /// session always checks the original calls. Blocks from the provider's own tools are never
    /// changed.
    ///
    /// | In the response | In `messages()` |
    /// |---|---|
    /// | A call whose id is missing, repeated or invalid for the API | A new id. `generateContent` needs none |
    /// | A name that the API refuses, such as `shop.count` | `_` for each such character, and at most 64 characters |
    /// | Arguments that are not a JSON object, or that a `Value` cannot hold | `{}` |
    /// | OpenAI: arguments as an object | The same JSON in a string |
    /// | A missing `role`, `type`, `status` or other required field | That field is added |
    /// | Blank text, or a `null` or empty `tool_calls` | Left out. An empty turn adds no message |
    /// | Chat: `annotations`, a call's `index`, and all of `audio` but its `id` | Left out |
    /// | Responses, Anthropic, Bedrock: reasoning with nothing after it | Left out |
    /// | Anthropic: calls and thinking before the last `fallback` block | Left out, and those calls do not run |
    /// | Interactions: the request's input, repeated at the start | Left out |
    ///
    /// # The provider's own tools
    ///
    /// A web search, a code sandbox or a remote MCP server on the provider's side is a
    /// [source](crate#source), named `provider_tools`. [`Reply::has_external_data`] is true if the
    /// response or any event of its stream has one of these signs. For a server that searches and
    /// leaves no sign, use [`assume_external_data`](crate::SessionBuilder::assume_external_data).
    ///
    /// | Provider | Signs |
    /// |---|---|
    /// | All but Chat | Any content other than the model's text, reasoning and calls and the API's bookkeeping. Unknown kinds and tool search count |
    /// | Responses | `annotations`, `citations`, `tool_usage`, and a tool's progress events |
    /// | Chat | `annotations`, `executed_tools`, `citations`, `search_results`, a call of a built-in type, and the sources that Azure and LiteLLM add |
    /// | Responses, Chat | A count of searches, sources or server tools in `usage` that is above zero |
    /// | Anthropic | A citation of anything but a document, `usage.server_tool_use`, an advisor's usage, a `container`, and a call made from code |
    /// | Gemini | `groundingMetadata`, `groundingAttributions`, `urlContextMetadata` and `toolUsePromptTokenCount` |
    /// | Interactions | `annotations`, `grounding_tool_count` and `total_tool_use_tokens` |
    /// | Bedrock | A citation of anything but a document |
    ///
    /// OpenAI's `custom`, `computer` and `shell` calls, and Anthropic's calls with a
    /// `toolset_name`, are in `messages()` but not in `calls()`. A loop of your own must answer
    /// them, and a conversation fails with
    /// [`ReplyUnsupported`](crate::ErrorKind::ReplyUnsupported). All but `custom` count as external
    /// data.
    ///
    /// # Errors
    ///
    /// If the body is the API's error or is malformed, if it is over 16 MiB or its turn has over
    /// 500,000 JSON values, or if the turn was cut off, was filtered or failed. No call of such a
    /// turn is returned. See [`ErrorKind`](crate::ErrorKind).
    pub fn parse(self, response: &str) -> Result<Reply, Error> {
        self.api().parse(response, None)
    }

    /// Starts to read one streamed response.
    pub fn stream(self) -> ReplyStream {
        ReplyStream::new(self.api())
    }

    /// The messages to append to the history after [`Reply::messages`], with exactly one result for
    /// each call.
    ///
    /// This is `None` while a call is pending. Pass the turn from
    /// [`Session::resolve`](crate::Session::resolve) instead.
    ///
    /// | Provider | Messages | Marks a call that is not done with |
    /// |---|---|---|
    /// | Responses | A `function_call_output` for each call, in parts if over 10 MiB | Only its text |
    /// | Chat | A `tool` message for each call, and then one `user` message if there are images | Only its text |
    /// | Anthropic | One `user` message of `tool_result`s | `is_error` |
    /// | Gemini | One `user` turn of `functionResponse`s | `error` in place of `output` |
    /// | Interactions | A `function_result` step for each call | `is_error` |
    /// | Bedrock | One `user` message of `toolResult`s | `"status": "error"`, which Writer's Palmyra models refuse |
    /// | MCP | A `tools/call` result for each call | `isError` |
    ///
    /// Anthropic and Bedrock refuse blank text, so they and Interactions get a blank output as the
    /// JSON string `""`. [`Media`](crate::Media) lists the media that each API accepts.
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
