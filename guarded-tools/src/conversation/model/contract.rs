//! What a conversation needs of a model.

use std::pin::Pin;
use std::sync::Arc;

use serde_json::Value;

use crate::{Error, Provider, Reply, ToolInfo};

/// A model that a conversation talks to.
///
/// The library has `HttpModel`, behind the feature `http`, and
/// [`ScriptedModel`](crate::ScriptedModel). Implement this trait to use a client or an SDK of your
/// own.
///
/// ```
/// use guarded_tools::{Error, Model, Provider, Reply};
/// # async fn post(_path: &str, _body: &str) -> std::io::Result<String> { Ok(String::new()) }
///
/// struct Gateway;
///
/// impl Model for Gateway {
///     fn provider(&self) -> Provider {
///         Provider::Anthropic
///     }
///
///     fn name(&self) -> &str {
///         "the-model's-name"
///     }
///
///     async fn reply(&self, body: &str, _: &mut (dyn FnMut(&str) + Send)) -> Result<Reply, Error> {
///         let response = post("/v1/messages", body).await.map_err(Error::model_unavailable)?;
///         self.provider().parse(&response)
///     }
/// }
/// ```
///
/// # What a request holds
///
/// - A turn is sent back unchanged only to the provider and model that wrote it. Any other model
///   gets the turn's text and calls, with new ids. So does the same model if the turn was paused
///   and never finished.
/// - Claude gets its earlier reasoning only while everything before it is unchanged. The reasoning
///   is left out after the history is shortened, or if the system text or the tools change.
/// - A repeated call id is replaced, and consecutive texts from the user are joined. If the API
///   needs a user message where there is none, that message is `(Go on.)`.
/// - OpenAI's APIs and Gemini Interactions get `"store": false`, so that they keep no copy.
///   Anthropic gets `cache_control`, which turns on its prompt cache.
pub trait Model: Send + Sync + 'static {
    /// The format of its requests and responses.
    fn provider(&self) -> Provider;

    /// The model's name in its API. Signatures and reasoning are sent back only to a model with the
    /// same name and provider.
    fn name(&self) -> &str;

    /// Sends `body`, which is the JSON of a whole request that does not ask for a stream.
    ///
    /// A model that streams passes each piece from [`ReplyStream::push`](crate::ReplyStream::push)
    /// to `on_text`. One that does not can ignore it.
    fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> impl Future<Output = Result<Reply, Error>> + Send;

    /// The tools as the requests offer them. By default, [`Provider::definitions`].
    fn definitions(&self, tools: &[ToolInfo]) -> Value {
        self.provider().definitions(tools)
    }
}

impl<M: Model> Model for Arc<M> {
    fn provider(&self) -> Provider {
        M::provider(self)
    }

    fn name(&self) -> &str {
        M::name(self)
    }

    fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> impl Future<Output = Result<Reply, Error>> + Send {
        M::reply(self, body, on_text)
    }

    fn definitions(&self, tools: &[ToolInfo]) -> Value {
        M::definitions(self, tools)
    }
}

type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);
type ReplyFuture<'a> = Pin<Box<dyn Future<Output = Result<Reply, Error>> + Send + 'a>>;

/// A [`Model`] without its type, and with what a conversation adds to every request.
pub(crate) trait DynModel: Send + Sync {
    fn format(&self) -> Provider;

    fn maker(&self) -> &str;

    /// For [`Transcript::tools`](crate::provider::Transcript::tools).
    fn tools(&self, tools: &[ToolInfo]) -> String;

    /// Runs in a `chat` span. `on_text` gets the text of a model that does not stream too, and never
    /// an empty piece. A reply that asks for what no session can give is an error.
    fn ask<'a>(&'a self, body: &'a str, on_text: OnText<'a>) -> ReplyFuture<'a>;
}

impl<M: Model> DynModel for M {
    fn format(&self) -> Provider {
        self.provider()
    }

    fn maker(&self) -> &str {
        self.name()
    }

    fn tools(&self, tools: &[ToolInfo]) -> String {
        self.definitions(tools).to_string()
    }

    fn ask<'a>(&'a self, body: &'a str, on_text: OnText<'a>) -> ReplyFuture<'a> {
        Box::pin(super::span::chat(self.provider(), self.name(), async move {
            let mut has_streamed = false;
            let mut pass_on = |text: &str| {
                if !text.is_empty() {
                    has_streamed = true;
                    on_text(text);
                }
            };
            let reply = self.reply(body, &mut pass_on).await?.answerable()?;
            if !has_streamed && !reply.text().is_empty() {
                on_text(reply.text());
            }
            Ok(reply)
        }))
    }
}
