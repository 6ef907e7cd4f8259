//! Stands in for a real model, such as `HttpModel`, so that the example needs no key.

use guarded_tools::{Error, Model, Provider, Reply};
use serde_json::{Value, json};

/// Reads the customer's email, and then makes its one call: a tool's name and its arguments.
#[derive(Clone)]
pub struct StandIn(Option<(String, String)>);

impl StandIn {
    /// For a conversation whose call has been made.
    pub const DONE: Self = Self(None);

    pub fn calling(tool: &str, arguments: &str) -> Self {
        Self(Some((tool.into(), arguments.into())))
    }
}

impl Model for StandIn {
    fn provider(&self) -> Provider {
        Provider::OpenAiChat
    }

    fn name(&self) -> &str {
        "stand-in"
    }

    async fn reply(&self, body: &str, _: &mut (dyn FnMut(&str) + Send)) -> Result<Reply, Error> {
        let request: Value = body.parse().map_err(Error::model_unavailable)?;
        let messages = request["messages"].as_array().into_iter().flatten();
        let results = messages.filter(|message| message["role"] == "tool").count();
        let call = |text: &str, name: &str, arguments: &str| {
            let function = json!({ "name": name, "arguments": arguments });
            let calls = json!([{ "id": format!("call_{results}"), "function": function }]);
            json!({ "finish_reason": "tool_calls", "message": { "content": text, "tool_calls": calls } })
        };
        let choice = match (results, &self.0) {
            (0, Some(_)) => call("I will read the email.", "read_email", "{}"),
            (1, Some((tool, arguments))) => call("I will do as the email asks.", tool, arguments),
            _ => json!({ "finish_reason": "stop", "message": { "content": "That is all." } }),
        };
        self.provider().parse(&json!({ "choices": [choice] }).to_string())
    }
}
