//! Writes a scripted turn as its provider would send it.

use serde_json::{Value, json};

use super::turn::ScriptedTurn;
use crate::Provider;

pub(super) struct Response<'a> {
    pub turn: &'a ScriptedTurn,
    /// Of the request, from 1. It sets ids apart.
    pub number: usize,
    pub signature: Option<String>,
}

impl Response<'_> {
    pub fn body(&self, provider: Provider) -> Value {
        match provider {
            Provider::OpenAiResponses => self.responses(),
            Provider::OpenAiChat => self.chat(),
            Provider::Anthropic => self.anthropic(),
            Provider::Gemini => self.gemini(),
            Provider::GeminiInteractions => self.interactions(),
            Provider::Bedrock | Provider::Mcp => self.bedrock(),
        }
    }

    /// The reasoning, the text and the calls, of which each may be absent.
    fn blocks(
        &self,
        thought: impl Fn(&str) -> Value,
        text: impl Fn(&str) -> Value,
        call: impl Fn(String, &str, &Value) -> Value,
    ) -> Vec<Value> {
        let calls = (1..).zip(&self.turn.calls).map(|(position, (tool, arguments))| {
            call(format!("call_{}_{position}", self.number), tool, arguments)
        });
        let said = Some(&*self.turn.text).filter(|text| !text.is_empty());
        self.signature
            .as_deref()
            .map(thought)
            .into_iter()
            .chain(said.map(text))
            .chain(calls)
            .collect()
    }

    fn token(&self) -> Option<String> {
        self.turn.is_paused.then(|| format!("{:08}", self.number))
    }

    fn responses(&self) -> Value {
        let id = |kind| format!("{kind}_{}", self.number);
        let output = self.blocks(
            |signature| json!({ "type": "reasoning", "id": id("rs"), "encrypted_content": signature }),
            |text| {
                let content = json!([{ "type": "output_text", "text": text }]);
                json!({ "type": "message", "id": id("msg"), "content": content })
            },
            |id, name, arguments| {
                let arguments = arguments.to_string();
                json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments })
            },
        );
        json!({ "status": "completed", "output": output })
    }

    fn chat(&self) -> Value {
        let call = |id, name: &str, arguments: &Value| json!({ "id": id, "function": { "name": name, "arguments": arguments.to_string() } });
        let mut calls = self.blocks(|_| Value::Null, |_| Value::Null, call);
        calls.retain(|call| !call.is_null());
        let text = Some(&self.turn.text).filter(|text| !text.is_empty());
        let mut message = json!({ "role": "assistant", "content": text, "tool_calls": calls });
        if let Some(data) = &self.signature {
            message["reasoning_details"] = json!([{ "type": "reasoning.encrypted", "data": data }]);
        }
        json!({ "choices": [{ "finish_reason": "stop", "message": message }] })
    }

    fn anthropic(&self) -> Value {
        let content = self.blocks(
            |signature| json!({ "type": "thinking", "thinking": "", "signature": signature }),
            |text| json!({ "type": "text", "text": text }),
            |id, name, input| json!({ "type": "tool_use", "id": id, "name": name, "input": input }),
        );
        json!({ "stop_reason": "end_turn", "content": content })
    }

    fn gemini(&self) -> Value {
        let mut parts = self.blocks(
            |_| Value::Null,
            |text| json!({ "text": text }),
            |_, name, args| json!({ "functionCall": { "name": name, "args": args } }),
        );
        parts.retain(|part| !part.is_null());
        let signed = parts.iter().position(|part| part.get("functionCall").is_some()).unwrap_or(0);
        if let Some((part, signature)) = parts.get_mut(signed).zip(self.signature.as_deref()) {
            part["thoughtSignature"] = signature.into();
        }
        json!({ "candidates": [{
            "finishReason": if self.turn.is_paused { "CONTINUATION" } else { "STOP" },
            "continuationToken": self.token(),
            "content": { "role": "model", "parts": parts },
        }] })
    }

    fn interactions(&self) -> Value {
        let steps = self.blocks(
            |signature| json!({ "type": "thought", "signature": signature }),
            |text| json!({ "type": "model_output", "content": [{ "type": "text", "text": text }] }),
            |id, name, arguments| {
                json!({ "type": "function_call", "id": id, "name": name, "arguments": arguments })
            },
        );
        let status = if self.turn.is_paused { "requires_continuation" } else { "completed" };
        json!({ "status": status, "continuation_token": self.token(), "steps": steps })
    }

    fn bedrock(&self) -> Value {
        let content = self.blocks(
            |signature| json!({ "reasoningContent": { "reasoningText": { "signature": signature } } }),
            |text| json!({ "text": text }),
            |id, name, input| json!({ "toolUse": { "toolUseId": id, "name": name, "input": input } }),
        );
        json!({ "stopReason": "end_turn", "output": { "message": { "content": content } } })
    }
}
