//! A conversation that notes, asks, pays and answers, with a pause on both sides of every write.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use guarded_tools::{Agent, Error, MessageStore, Provider, ScriptedModel, ScriptedTurn};
use guarded_tools::{SessionBuilder, SessionRecord, Step, StopReason, Store, StoreError};
use serde_json::{Value, json};

use crate::pause;

/// Takes the conversation from wherever it is to its answer. It gives the messages before and after.
pub async fn converse<A: Agent>(
    builder: SessionBuilder<A>,
    store: impl MessageStore,
    session: String,
    effects: File,
) -> Result<Value, Error> {
    let name = session.clone();
    let model = ScriptedModel::new(Provider::Anthropic).reasoning().otherwise(move |request| {
        let (what, turn) = match request.results().is_empty() {
            true => (
                "turn",
                ScriptedTurn::call("note", json!({})).and_call("pay", json!({"amount": 40})),
            ),
            false => ("answer", ScriptedTurn::say("Done.")),
        };
        (&effects).write_all(format!("{what} {name}\n").as_bytes()).unwrap();
        pause::at(what);
        turn
    });
    let store = Pausing(store, AtomicUsize::new(0));
    let chat = builder.conversation(model).open(store, session).await?;
    let before = chat.messages().await?;
    let mut step = chat.resume().await?;
    if step == Step::Stopped(StopReason::Empty) {
        step = chat.send("Pay.").await?;
    }
    if let Step::Question(question) = &step {
        step = chat.decide(question.id(), question.approve()).await?;
    }
    Ok(json!({ "step": step, "before": before, "after": chat.messages().await? }))
}

/// Pauses at `before 1`, `after 1`, and so on.
struct Pausing<S>(S, AtomicUsize);

type Saved = Result<bool, StoreError>;

impl<S> Pausing<S> {
    async fn write(&self, write: impl Future<Output = Saved>) -> Saved {
        let number = self.1.fetch_add(1, Ordering::Relaxed) + 1;
        pause::at(&format!("before {number}"));
        let saved = write.await;
        pause::at(&format!("after {number}"));
        saved
    }
}

impl<S: Store> Store for Pausing<S> {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.0.load(id).await
    }

    async fn save(&self, id: &str, record: &SessionRecord, expected: Option<i64>) -> Saved {
        self.write(self.0.save(id, record, expected)).await
    }

    async fn delete(&self, id: &str) -> Saved {
        self.0.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.0.purge(idle).await
    }
}

impl<S: MessageStore> MessageStore for Pausing<S> {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        old: i64,
        first: u64,
        new: &[String],
    ) -> Saved {
        self.write(self.0.append(id, record, old, first, new)).await
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        self.0.messages(id, first).await
    }
}
