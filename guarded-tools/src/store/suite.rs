//! The contract of [`Store`], as checks that anyone can run on theirs.

use std::time::{Duration, Instant};

use super::contract::{MAX_ID_BYTES, SessionRecord, Store, StoreError};
use crate::sys::{Timer, join_into, random};

pub(super) type Checked = Result<(), StoreError>;

pub(super) const RACERS: i64 = 8;
pub(super) const AWKWARD: &str = r#"{"z": 1.0, "a": "it's \"Zoë\" \\ \u0000 %_ $1 ? 東京 🦀"}"#;
const ROUNDS: i64 = 20;
/// As large as a session's versions get.
const LARGE: i64 = (1 << 53) - 1;

/// Tests an implementation of [`Store`], under random ids of its own. It touches no other session.
///
/// It checks that ids and records come back exactly, that one of several racing saves wins, and
/// that `delete` removes what it should and no more. The racers are futures of one task, so they
/// cannot expose a race in a store that blocks and never awaits. Whether a save survives a crash is
/// not checked. `purge` reaches every session, so [`wipe_and_test_purge`] tests it.
///
/// ```
/// use guarded_tools::{MemoryStore, block_on, test_store};
///
/// block_on(test_store(&MemoryStore::new())).unwrap();
/// ```
///
/// # Errors
///
/// The first rule that the store breaks, or the first error that it returns.
pub async fn test_store(store: &impl Store) -> Result<(), StoreError> {
    // A number, so that a column that takes `07` for `7` is caught too.
    let own = &(random() % 10_u128.pow(18)).to_string();
    compares_versions(store, own).await?;
    keeps_text(store, own).await?;
    keeps_ids_apart(store, own).await?;
    lets_one_racer_win(store, own).await?;
    deletes(store, own).await
}

/// **Deletes every session in the store**, and then tests that its [`purge`](Store::purge) removes
/// what it should and no more. It takes a few seconds.
///
/// # Errors
///
/// The first rule that the store breaks, or the first error that it returns.
pub async fn wipe_and_test_purge(store: &impl Store) -> Result<(), StoreError> {
    store.purge(Duration::ZERO).await?;
    purges(store).await
}

async fn compares_versions(store: &impl Store, id: &str) -> Checked {
    let (first, second) = (record(LARGE - 1), record(LARGE));
    require(store.load(id).await?.is_none(), "an unknown id loads as `None`")?;
    let saved = store.save(id, &first, Some(0)).await?;
    let rule = "a save that expects a version does not create a record";
    require(!saved && store.load(id).await?.is_none(), rule)?;

    insert(store, id, &first).await?;
    let saved = store.save(id, &second, None).await?;
    let rule = "a save that expects no record does not replace one";
    require(!saved && holds(store, id, &first).await?, rule)?;
    for wrong in [0, LARGE - 2, LARGE] {
        let saved = store.save(id, &second, Some(wrong)).await?;
        let rule = "a save that expects another version changes nothing";
        require(!saved && holds(store, id, &first).await?, rule)?;
    }
    let saved = store.save(id, &second, Some(first.version())).await?;
    let rule = "a save that expects the stored version replaces the record";
    require(saved && holds(store, id, &second).await?, rule)?;
    clear(store, id).await
}

async fn keeps_text(store: &impl Store, id: &str) -> Checked {
    for text in [AWKWARD.to_owned(), format!(r#"{{"long":"{}"}}"#, "x".repeat(8 << 20))] {
        insert(store, id, &SessionRecord::new(0, text)).await?;
        clear(store, id).await?;
    }
    Ok(())
}

async fn keeps_ids_apart(store: &impl Store, own: &str) -> Checked {
    let long = ["a", "b"].map(|last| "x".repeat(MAX_ID_BYTES - own.len() - 1) + last);
    let short = ["ab", "AB", "ab ", "äb", "a%", "a_", "a*", "a/b", "a'b", "🦀", "🐘"];
    let endings = short.into_iter().chain(long.iter().map(String::as_str));
    let numbers = [own.to_owned(), format!("0{own}")];
    let ids: Vec<_> = endings.map(|ending| format!("{own}{ending}")).chain(numbers).collect();
    for (version, id) in (0..).zip(&ids) {
        require(store.load(id).await?.is_none(), "ids are compared byte by byte")?;
        insert(store, id, &record(version)).await?;
    }
    for (version, id) in (0..).zip(&ids) {
        require(holds(store, id, &record(version)).await?, "ids are compared byte by byte")?;
        clear(store, id).await?;
    }
    Ok(())
}

async fn lets_one_racer_win(store: &impl Store, id: &str) -> Checked {
    for _ in 0..ROUNDS {
        for (version, expected) in [(1, None), (2, Some(1))] {
            let entry = |racer| SessionRecord::new(version, format!(r#"{{"racer":{racer}}}"#));
            let entries: Vec<_> = (0..RACERS).map(entry).collect();
            let saves = entries.iter().map(|entry| store.save(id, entry, expected));
            let (mut results, mut winners) = (Vec::new(), Vec::new());
            join_into(saves.collect(), &mut results).await;
            for (entry, saved) in entries.iter().zip(results.into_iter().flatten()) {
                winners.extend(saved?.then_some(entry));
            }
            require(winners.len() == 1, "exactly one of several racing saves succeeds")?;
            require(holds(store, id, winners[0]).await?, "the save that wins a race is kept")?;
        }
        clear(store, id).await?;
    }
    Ok(())
}

async fn deletes(store: &impl Store, id: &str) -> Checked {
    let other = &format!("{id}-not");
    insert(store, id, &record(1)).await?;
    insert(store, other, &record(1)).await?;
    clear(store, id).await?;
    require(!store.delete(id).await?, "deleting an unknown id returns false")?;
    let saved = store.save(id, &record(2), Some(1)).await?;
    require(!saved, "a save does not bring a deleted record back")?;
    require(holds(store, other, &record(1)).await?, "a delete leaves other records")?;
    clear(store, other).await
}

/// The times leave room for a store that counts whole seconds.
async fn purges(store: &impl Store) -> Checked {
    let seconds = Duration::from_secs;
    for _ in 0..10 {
        insert(store, "idle", &record(1)).await?;
        insert(store, "active", &record(1)).await?;
        for idle in [seconds(60 * 60), seconds(10 * 365 * 24 * 60 * 60)] {
            require(store.purge(idle).await? == 0, "a purge leaves records that are not idle")?;
        }
        Timer::new(seconds(3)).await;

        let start = Instant::now();
        store.load("idle").await?;
        store.save("active", &record(2), Some(1)).await?;
        let purged = store.purge(seconds(2)).await?;
        let in_time = start.elapsed() < seconds(1);
        let rule = "a purge deletes a record that was loaded but not saved";
        require(store.load("idle").await?.is_none(), rule)?;
        if in_time {
            let rule = "a purge goes by the latest save";
            require(holds(store, "active", &record(2)).await?, rule)?;
            require(purged == 1, "a purge returns how many records it deleted")?;
            return clear(store, "active").await;
        }
        // The machine stalled, and the active record may rightly have gone too.
        store.delete("active").await?;
    }
    Err("the store is too slow to test `purge`: three requests must fit in a second".into())
}

pub(super) fn record(version: i64) -> SessionRecord {
    SessionRecord::new(version, format!(r#"{{"version":{version}}}"#))
}

pub(super) async fn holds(
    store: &impl Store,
    id: &str,
    record: &SessionRecord,
) -> Result<bool, StoreError> {
    Ok(store.load(id).await?.as_ref() == Some(record))
}

pub(super) async fn insert(store: &impl Store, id: &str, record: &SessionRecord) -> Checked {
    require(store.save(id, record, None).await?, "a save under an unknown id creates a record")?;
    require(holds(store, id, record).await?, "a record loads exactly as it was saved")
}

pub(super) async fn clear(store: &impl Store, id: &str) -> Checked {
    let deleted = store.delete(id).await? && store.load(id).await?.is_none();
    require(deleted, "a delete removes the record and returns true")
}

pub(super) fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("the store breaks this rule: {rule}").into()) }
}
