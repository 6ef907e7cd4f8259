//! `test_message_store` names the fault of each unsound log.

use std::sync::Mutex;
use std::time::Duration;

use guarded_tools::{MemoryStore, MessageStore, SessionRecord, Store, StoreError};
use guarded_tools::{block_on, test_message_store};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    AppendsWithoutSaving,
    SortsAsText,
    IgnoresFirst,
    KeepsMessages,
}

/// Its log has the id, the position and the text of each message.
struct Faulty(MemoryStore, Mutex<Vec<(String, u64, String)>>, Fault);

type Saved = Result<bool, StoreError>;

impl Store for Faulty {
    async fn load(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.0.load(id).await
    }

    async fn save(&self, id: &str, record: &SessionRecord, expected: Option<i64>) -> Saved {
        self.0.save(id, record, expected).await
    }

    async fn delete(&self, id: &str) -> Saved {
        if self.2 != Fault::KeepsMessages {
            self.1.lock().unwrap().retain(|(own, ..)| own != id);
        }
        self.0.delete(id).await
    }

    async fn purge(&self, idle: Duration) -> Result<u64, StoreError> {
        self.0.purge(idle).await
    }
}

impl MessageStore for Faulty {
    async fn append(
        &self,
        id: &str,
        record: &SessionRecord,
        old: i64,
        first: u64,
        new: &[String],
    ) -> Saved {
        let is_saved = self.save(id, record, Some(old)).await?;
        if is_saved || self.2 == Fault::AppendsWithoutSaving {
            let rows = (first..).zip(new).map(|(at, text)| (id.to_owned(), at, text.clone()));
            self.1.lock().unwrap().extend(rows);
        }
        Ok(is_saved)
    }

    async fn messages(&self, id: &str, first: u64) -> Result<Vec<String>, StoreError> {
        let mut rows = self.1.lock().unwrap().clone();
        rows.retain(|(own, at, _)| own == id && (*at >= first || self.2 == Fault::IgnoresFirst));
        if self.2 == Fault::SortsAsText {
            rows.sort_by_key(|(_, at, _)| at.to_string());
        }
        Ok(rows.into_iter().map(|(.., text)| text).collect())
    }
}

#[test]
fn each_fault_is_named() {
    for (fault, rule) in [
        (Fault::AppendsWithoutSaving, "an append under an unknown id changes nothing"),
        (Fault::SortsAsText, "messages load exactly, and in order"),
        (Fault::IgnoresFirst, "messages load from the position that is given"),
        (Fault::KeepsMessages, "a delete removes the session's messages"),
    ] {
        let store = Faulty(MemoryStore::new(), Mutex::default(), fault);
        let error = block_on(test_message_store(&store)).unwrap_err();
        assert_eq!(error.to_string(), format!("the store breaks this rule: {rule}"));
    }
}
