//! Reads any provider's request into one form. It shares no code with what writes requests, so that
//! it can judge them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::Provider;

#[derive(Hash)]
pub(super) enum Part<'a> {
    User(&'a str),
    Said(&'a str),
    /// A block of the provider's own tools, or of a kind that no rule is about.
    Other,
    /// With its signature.
    Thought(&'a str),
    Call {
        id: &'a str,
        name: &'a str,
        has_object: bool,
    },
    Result {
        id: &'a str,
        name: &'a str,
        text: &'a str,
        media: usize,
    },
}

pub(super) struct Reading<'a> {
    pub body: &'a Value,
    pub system: &'a str,
    /// For each message, its role and where its parts start.
    pub messages: Vec<(&'a str, usize)>,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Part<'a> {
    pub fn result(&self) -> Option<&'a str> {
        if let Self::Result { text, .. } = self { Some(text) } else { None }
    }

    pub fn is_the_models(&self) -> bool {
        matches!(self, Self::Said(_) | Self::Other | Self::Thought(_) | Self::Call { .. })
    }
}

impl<'a> Reading<'a> {
    pub fn of(provider: Provider, body: &'a Value) -> Self {
        let (system, key, read): (_, _, fn(&mut Self, &'a Value)) = match provider {
            Provider::OpenAiResponses => (&body["instructions"], "input", Self::responses),
            Provider::OpenAiChat => (&Value::Null, "messages", Self::chat),
            Provider::Anthropic => (&body["system"], "messages", Self::anthropic),
            Provider::Gemini => (&body["systemInstruction"]["parts"], "contents", Self::gemini),
            Provider::GeminiInteractions => (&body["system_instruction"], "input", Self::steps),
            Provider::Bedrock | Provider::Mcp => (&body["system"], "messages", Self::bedrock),
        };
        let mut reading = Self { body, system: text(system), messages: vec![], parts: vec![] };
        for message in list(&body[key]) {
            reading.messages.push((text(&message["role"]), reading.parts.len()));
            read(&mut reading, message);
        }
        reading
    }

    /// A digest of all that comes before each part, and last of the whole request.
    pub fn prefixes(&self) -> Vec<u64> {
        let mut hasher = DefaultHasher::new();
        (self.system, &self.body["tools"], &self.body["toolConfig"]).hash(&mut hasher);
        let mut prefixes = vec![hasher.finish()];
        for part in &self.parts {
            part.hash(&mut hasher);
            prefixes.push(hasher.finish());
        }
        prefixes
    }

    fn speak(&mut self, message: &Value, words: &'a Value) {
        let is_user = message["role"] == "user" || message["type"] == "user_input";
        self.parts.push(if is_user { Part::User(text(words)) } else { Part::Said(text(words)) });
    }

    fn call(&mut self, id: &'a Value, name: &'a Value, has_object: bool) {
        self.parts.push(Part::Call { id: text(id), name: text(name), has_object });
    }

    fn result(&mut self, id: &'a Value, name: &'a Value, content: &'a Value) {
        let media = list(content).iter().filter(|block| block.get("text").is_none()).count();
        self.parts.push(Part::Result {
            id: text(id),
            name: text(name),
            text: text(content),
            media,
        });
    }

    fn other(&mut self, message: &Value) {
        self.parts.extend((message["role"] != "user").then_some(Part::Other));
    }

    fn thought(&mut self, signature: &'a Value) {
        self.parts.extend(signature.as_str().map(Part::Thought));
    }

    fn responses(&mut self, item: &'a Value) {
        match text(&item["type"]) {
            "" | "message" => self.speak(item, &item["content"]),
            "reasoning" => self.thought(&item["encrypted_content"]),
            "function_call" => {
                self.call(&item["call_id"], &item["name"], quotes_an_object(&item["arguments"]));
            }
            "function_call_output" => self.result(&item["call_id"], &Value::Null, &item["output"]),
            _ => {}
        }
    }

    fn chat(&mut self, message: &'a Value) {
        let content = &message["content"];
        self.thought(&message["reasoning_details"][0]["data"]);
        match (text(&message["role"]), self.parts.last_mut()) {
            ("system", _) => self.system = text(content),
            ("tool", _) => self.result(&message["tool_call_id"], &Value::Null, content),
            // The images of results follow them in the user's role.
            ("user", Some(Part::Result { media, .. })) if content.is_array() => {
                *media += list(content).iter().filter(|part| part["type"] == "image_url").count();
            }
            ("assistant", _) if content.is_null() => {}
            _ => self.speak(message, content),
        }
        for call in list(&message["tool_calls"]) {
            let function = &call["function"];
            self.call(&call["id"], &function["name"], quotes_an_object(&function["arguments"]));
        }
    }

    fn anthropic(&mut self, message: &'a Value) {
        if message["content"].is_string() {
            self.speak(message, &message["content"]);
        }
        for block in list(&message["content"]) {
            match text(&block["type"]) {
                "text" => self.speak(message, &block["text"]),
                "thinking" => self.thought(&block["signature"]),
                "tool_use" => self.call(&block["id"], &block["name"], block["input"].is_object()),
                "tool_result" => {
                    self.result(&block["tool_use_id"], &Value::Null, &block["content"])
                }
                _ => self.other(message),
            }
        }
    }

    fn gemini(&mut self, content: &'a Value) {
        for part in list(&content["parts"]) {
            self.thought(&part["thoughtSignature"]);
            if let Some(call) = part.get("functionCall") {
                self.call(
                    &call["id"],
                    &call["name"],
                    call.get("args").is_none_or(Value::is_object),
                );
            } else if let Some(result) = part.get("functionResponse") {
                let output =
                    result["response"].get("error").unwrap_or(&result["response"]["output"]);
                let [id, name, text] = [&result["id"], &result["name"], output].map(text);
                self.parts.push(Part::Result {
                    id,
                    name,
                    text,
                    media: list(&result["parts"]).len(),
                });
            } else if let Some(words) = part.get("text") {
                self.speak(content, words);
            } else {
                self.other(content);
            }
        }
    }

    fn steps(&mut self, step: &'a Value) {
        match text(&step["type"]) {
            "user_input" | "model_output" => self.speak(step, &step["content"]),
            "thought" => self.thought(&step["signature"]),
            "function_call" => self.call(&step["id"], &step["name"], step["arguments"].is_object()),
            "function_result" => self.result(&step["call_id"], &step["name"], &step["result"]),
            _ => {}
        }
    }

    fn bedrock(&mut self, message: &'a Value) {
        for block in list(&message["content"]) {
            self.thought(&block["reasoningContent"]["reasoningText"]["signature"]);
            let is_ours = block["toolUse"]["type"] != "server_tool_use";
            if let Some(call) = block.get("toolUse").filter(|_| is_ours) {
                self.call(&call["toolUseId"], &call["name"], call["input"].is_object());
            } else if let Some(result) =
                block.get("toolResult").filter(|_| message["role"] == "user")
            {
                self.result(&result["toolUseId"], &Value::Null, &result["content"]);
            } else if let Some(words) = block.get("text") {
                self.speak(message, words);
            } else if block.get("reasoningContent").is_none() {
                self.other(message);
            }
        }
    }
}

/// A string, or the text of a list's first block.
fn text(value: &Value) -> &str {
    value.as_str().or(value[0]["text"].as_str()).unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn quotes_an_object(arguments: &Value) -> bool {
    text(arguments).parse::<Value>().is_ok_and(|arguments| arguments.is_object())
}
