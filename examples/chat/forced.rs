//! A model that wraps another, to make it call a tool when it is told to.

use std::sync::atomic::{AtomicBool, Ordering};

use guarded_tools::{Error, HttpModel, Model, Provider, Reply, ToolInfo};
use serde_json::{Value, json};

pub struct Forced {
    free: HttpModel,
    forced: HttpModel,
    must_call: AtomicBool,
}

impl Forced {
    pub fn new(model: HttpModel) -> Self {
        let choice = match model.provider() {
            Provider::Anthropic => json!({"tool_choice": {"type": "any"}}),
            Provider::Gemini => json!({"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}}),
            Provider::GeminiInteractions => json!({"generation_config": {"tool_choice": "any"}}),
            Provider::Bedrock => json!({"toolConfig": {"toolChoice": {"any": {}}}}),
            _ => json!({"tool_choice": "required"}),
        };
        Self { forced: model.clone().extra(choice), free: model, must_call: false.into() }
    }

    /// Only the next request is forced, so that the model can then answer.
    pub fn force_next(&self) {
        self.must_call.store(true, Ordering::Relaxed);
    }
}

impl Model for Forced {
    fn provider(&self) -> Provider {
        self.free.provider()
    }

    fn name(&self) -> &str {
        self.free.name()
    }

    async fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, Error> {
        let must_call = self.must_call.swap(false, Ordering::Relaxed);
        if must_call { &self.forced } else { &self.free }.reply(body, on_text).await
    }

    fn definitions(&self, tools: &[ToolInfo]) -> Value {
        self.free.definitions(tools)
    }
}
