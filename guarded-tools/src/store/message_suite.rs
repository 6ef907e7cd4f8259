//! The contract of [`MessageStore`], as checks that anyone can run on theirs.

use super::contract::{SessionRecord, StoreError};
use super::messages::MessageStore;
use super::suite::{AWKWARD, Checked, RACERS, clear, holds, insert, record, require};
use crate::sys::{join_into, random};

/// Tests the log of a [`MessageStore`], under random ids of its own. It touches no other session.
///
/// It checks that messages come back exactly and in order, that they are appended only together
/// with their record, also in a race, and that `delete` removes them. Run
/// [`test_store`](crate::test_store) too. It does not check that `purge` removes them.
///
/// ```
/// use guarded_tools::{MemoryStore, block_on, test_message_store};
///
/// block_on(test_message_store(&MemoryStore::new())).unwrap();
/// ```
///
/// # Errors
///
/// The first rule that the store breaks, or the first error that it returns.
pub async fn test_message_store(store: &impl MessageStore) -> Result<(), StoreError> {
    let own = &(random() % 10_u128.pow(18)).to_string();
    appends_with_the_record(store, &format!("{own}a")).await?;
    keeps_messages(store, &format!("{own}b")).await?;
    lets_one_racer_append(store, &format!("{own}c")).await?;
    deletes_messages(store, own).await
}

async fn appends_with_the_record(store: &impl MessageStore, id: &str) -> Checked {
    let messages = texts(0..2);
    let saved = store.append(id, &record(2), 1, 0, &messages).await?;
    let is_empty = store.load(id).await?.is_none() && has(store, id, &[]).await?;
    require(!saved && is_empty, "an append under an unknown id changes nothing")?;

    insert(store, id, &record(1)).await?;
    let saved = store.append(id, &record(3), 2, 0, &messages).await?;
    let is_unchanged = holds(store, id, &record(1)).await? && has(store, id, &[]).await?;
    require(!saved && is_unchanged, "an append that expects another version changes nothing")?;

    let saved = store.append(id, &record(2), 1, 0, &messages).await?;
    let has_both = holds(store, id, &record(2)).await? && has(store, id, &messages).await?;
    require(saved && has_both, "an append saves the record and the messages")?;

    store.save(id, &record(3), Some(2)).await?;
    require(has(store, id, &messages).await?, "a save leaves the messages")?;
    clear(store, id).await
}

async fn keeps_messages(store: &impl MessageStore, id: &str) -> Checked {
    // More than ten, so that positions that are sorted as text are caught.
    let mut messages = texts(0..12);
    messages.extend([AWKWARD.to_owned(), format!(r#""{}""#, "x".repeat(16 << 20))]);
    insert(store, id, &record(1)).await?;
    store.append(id, &record(2), 1, 0, &messages[..3]).await?;
    store.append(id, &record(3), 2, 3, &messages[3..]).await?;
    require(has(store, id, &messages).await?, "messages load exactly, and in order")?;
    let is_from_there =
        store.messages(id, 9).await? == messages[9..] && store.messages(id, 14).await?.is_empty();
    require(is_from_there, "messages load from the position that is given")?;
    clear(store, id).await
}

async fn lets_one_racer_append(store: &impl MessageStore, id: &str) -> Checked {
    insert(store, id, &record(0)).await?;
    let mut log = Vec::new();
    for version in 1..=10 {
        let entry = |racer| {
            let record = SessionRecord::new(version, format!(r#"{{"racer":{racer}}}"#));
            (record, texts([racer, version]))
        };
        let (entries, first): (Vec<_>, _) = ((0..RACERS).map(entry).collect(), log.len() as u64);
        let appends =
            entries.iter().map(|(record, new)| store.append(id, record, version - 1, first, new));
        let (mut results, mut winners) = (Vec::new(), Vec::new());
        join_into(appends.collect(), &mut results).await;
        for (entry, saved) in entries.iter().zip(results.into_iter().flatten()) {
            winners.extend(saved?.then_some(entry));
        }
        require(winners.len() == 1, "exactly one of several racing appends succeeds")?;
        log.extend_from_slice(&winners[0].1);
        let is_kept = holds(store, id, &winners[0].0).await? && has(store, id, &log).await?;
        require(is_kept, "only the append that wins a race is kept")?;
    }
    clear(store, id).await
}

async fn deletes_messages(store: &impl MessageStore, id: &str) -> Checked {
    let (other, messages) = (&format!("0{id}"), texts(0..2));
    for id in [id, other] {
        insert(store, id, &record(1)).await?;
        store.append(id, &record(2), 1, 0, &messages).await?;
    }
    clear(store, id).await?;
    require(has(store, id, &[]).await?, "a delete removes the session's messages")?;
    require(has(store, other, &messages).await?, "a delete leaves other sessions' messages")?;
    clear(store, other).await
}

fn texts(numbers: impl IntoIterator<Item = i64>) -> Vec<String> {
    numbers.into_iter().map(|number| format!(r#"{{"message":{number}}}"#)).collect()
}

async fn has(store: &impl MessageStore, id: &str, messages: &[String]) -> Result<bool, StoreError> {
    Ok(store.messages(id, 0).await? == messages)
}
