//! The requests of conversations that move from one provider to another.

use std::sync::{Arc, Mutex};

use guarded_tools::Provider::{self, *};
use guarded_tools::{
    Error, MemoryStore, Model, Reply, ScriptedModel, ScriptedTurn, Session, block_on,
};
use serde_json::{Value, json};

use crate::MEDIA;
use crate::forms::Forms;

/// Sends a provider's fixture, which has reasoning, and then plays a script.
struct WithFixture(Mutex<Option<String>>, ScriptedModel);

impl Model for WithFixture {
    fn provider(&self) -> Provider {
        self.1.provider()
    }

    fn name(&self) -> &str {
        self.1.name()
    }

    async fn reply(
        &self,
        body: &str,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Reply, Error> {
        let fixture = self.0.lock().unwrap().take();
        match fixture {
            Some(fixture) => self.provider().parse(&fixture),
            None => self.1.reply(body, on_text).await,
        }
    }
}

fn script(provider: Provider, name: &str) -> ScriptedModel {
    let calls = ScriptedTurn::say("One moment.")
        .and_call("download", json!({ "types": MEDIA }))
        .and_call("no such.tool", json!([1]));
    let model = ScriptedModel::new(provider).named(name).then(calls);
    model.call("download", json!({"types": []})).then(ScriptedTurn::pause("That is ")).say("all.")
}

/// The fixtures also have calls that only a host's own loop can answer.
fn drop_hosts_calls(value: &mut Value) {
    let is_hosts = |item: &Value| {
        item["toolset_name"].is_string()
            || item["type"].as_str().is_some_and(|it| it.starts_with("custom"))
    };
    match value {
        Value::Array(items) => {
            items.retain(|item| !is_hosts(item));
            items.iter_mut().for_each(drop_hosts_calls);
        }
        Value::Object(fields) => fields.values_mut().for_each(drop_hosts_calls),
        _ => {}
    }
}

/// What `provider` is sent after each provider has had a part.
pub fn requests(provider: Provider, mut fixture: Value) -> Result<Vec<Value>, Error> {
    drop_hosts_calls(&mut fixture);
    let (store, mut requests) = (MemoryStore::new(), Vec::new());
    for first in [OpenAiResponses, OpenAiChat, Anthropic, Gemini, GeminiInteractions, Bedrock] {
        let (id, builder) = (format!("{first:?}"), || Session::builder(Forms));
        let model =
            Arc::new(WithFixture(Mutex::new(Some(fixture.to_string())), script(provider, "b")));
        block_on(async {
            let chat =
                builder().conversation(script(first, "a")).create(store.clone(), &id).await?;
            _ = chat.send("Download them.").await?;
            let chat = builder().conversation(Arc::clone(&model)).system("Be brief.");
            chat.open(store.clone(), &id).await?.send("Again.").await.map(drop)
        })?;
        // The last two go on with a pause, and have all of the earlier ones in them.
        requests.extend(model.1.requests()[2..].iter().map(|request| request.body().clone()));
    }
    Ok(requests)
}
