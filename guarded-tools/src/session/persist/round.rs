//! One round with the store: load the record, apply a batch of changes, and compare and swap.

use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use super::format::Record;
use crate::contain::{Fault, within};
use crate::store::{DynLog, DynStore};
use crate::sys::{Timer, lock, random};
use crate::{Error, ErrorKind, SessionRecord, StoreError};

/// The time for one change, with its wait in the queue and all its retries.
pub(crate) const STORE_TIMEOUT: Duration = Duration::from_secs(30);

/// A change that fails must leave the record as it was. `None` is a session that does not exist.
/// It returns whether it may have written anything.
pub(super) type Change = Box<dyn Fn(&mut Option<Record>) -> Result<bool, Error> + Send>;

/// The record as the last round left it, which saves decoding it while nobody else writes.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<(String, Record)>>);

/// The store's log of messages, once a conversation has the session.
pub(super) type Log = OnceLock<Arc<dyn DynLog>>;

/// A change on its way to the store. Its caller owns it, so a dropped call's change is skipped.
pub(super) enum Job {
    Queued(Change),
    /// It is part of a save that has been sent.
    Saving(Change),
    Done(Result<(), Unsaved>),
}

/// A change that is not known to be saved.
#[derive(Debug)]
pub(crate) struct Unsaved {
    pub error: Error,
    pub status: SaveStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SaveStatus {
    /// It never went to the store.
    NotSent,
    /// The store answered its save with an error, which may have come after the commit.
    Unknown,
    /// Its save had no answer in time, and may still take effect.
    InFlight,
}

impl From<Unsaved> for Error {
    fn from(unsaved: Unsaved) -> Self {
        unsaved.error
    }
}

impl Job {
    /// Ends the job unless it has ended. `status` applies if it is being saved.
    pub fn finish(&mut self, result: Result<(), (&Error, SaveStatus)>) {
        let status =
            |status| if matches!(self, Self::Saving(_)) { status } else { SaveStatus::NotSent };
        if !matches!(self, Self::Done(_)) {
            let unsaved = |(error, sent): (&Error, _)| Unsaved {
                error: error.duplicate(),
                status: status(sent),
            };
            *self = Self::Done(result.map_err(unsaved));
        }
    }

    /// Returns whether the record may have changed.
    fn apply(&mut self, record: &mut Option<Record>) -> bool {
        let mut writes = false;
        *self = match std::mem::replace(self, Self::Done(Ok(()))) {
            Self::Queued(change) | Self::Saving(change) => match change(record) {
                Ok(has_written) => {
                    writes = has_written;
                    Self::Saving(change)
                }
                Err(error) => Self::Done(Err(Unsaved { error, status: SaveStatus::NotSent })),
            },
            done => done,
        };
        writes
    }

    fn requeue(&mut self) {
        *self = match std::mem::replace(self, Self::Done(Ok(()))) {
            Self::Saving(change) => Self::Queued(change),
            other => other,
        };
    }
}

/// Saves the jobs that `more` gives, and ends each of them. It asks for more after each conflict.
pub(super) async fn run(
    store: Arc<dyn DynStore>,
    log: Arc<Log>,
    id: String,
    cache: Arc<Cache>,
    more: impl Fn() -> Vec<Weak<Mutex<Job>>> + Send + Sync,
) {
    let mut jobs = Vec::new();
    let rounds = async {
        for conflicts in 1_u32.. {
            // The jobs are taken before the load, so that none of them sees a stale record.
            jobs.extend(more());
            if attempt(&*store, &log, &id, &cache, &jobs).await? {
                break;
            }
            each(&jobs, Job::requeue);
            let most = 250 << conflicts.min(9);
            Timer::new(Duration::from_micros(random() as u64 % most)).await;
        }
        Ok(())
    };
    let result = in_time(rounds).await;
    each(&jobs, |job| job.finish(result.as_ref().map_err(|u| (&u.error, u.status)).copied()));
}

/// Returns false if another writer came first.
async fn attempt(
    store: &dyn DynStore,
    log: &Log,
    id: &str,
    cache: &Cache,
    jobs: &[Weak<Mutex<Job>>],
) -> Result<bool, Error> {
    let old = store.fetch(id).await.map_err(down)?;
    let cached = lock(&cache.0).take();
    // `unchanged` is what the record encodes to, so that an earlier format is not saved for a look.
    let (unchanged, mut record) = match (&old, cached) {
        (None, _) => (String::new(), None),
        (Some(old), Some((text, record))) if text == old.text() => (text, Some(record)),
        (Some(old), _) => match Record::decode(old.text())? {
            (record, true) => (record.encode(), Some(record)),
            (record, false) => (old.text().to_owned(), Some(record)),
        },
    };
    let mut writes = false;
    each(jobs, |job| writes |= job.apply(&mut record));
    let Some(mut record) = record else { return Ok(true) };
    let changed = writes.then(|| record.encode()).filter(|text| *text != unchanged);
    if let Some(text) = &changed {
        let expected = old.map(|old| old.version());
        let version = expected.map_or_else(first_version, |version| version.wrapping_add(1));
        let new = SessionRecord::new(version, text);
        let thread = record.state.thread.as_mut().filter(|thread| !thread.unsaved.is_empty());
        let is_saved = match (thread, expected) {
            (Some(thread), Some(expected)) => {
                let log = log.get().expect("only a conversation has messages");
                let messages = std::mem::take(&mut thread.unsaved);
                let first = thread.entries - messages.len() as u64;
                log.swap_and_append(id, &new, expected, first, &messages).await
            }
            _ => store.swap(id, &new, expected).await,
        };
        if !is_saved.map_err(down)? {
            return Ok(false);
        }
    }
    *lock(&cache.0) = Some((changed.unwrap_or(unchanged), record));
    Ok(true)
}

/// Returns false if the id is taken.
pub(super) async fn create(store: &dyn DynStore, id: &str, record: &Record) -> Result<bool, Error> {
    let record = SessionRecord::new(first_version(), record.encode());
    Ok(in_time(async { store.swap(id, &record, None).await.map_err(down) }).await?)
}

pub(super) async fn messages(log: &dyn DynLog, id: &str, first: u64) -> Result<Vec<String>, Error> {
    Ok(in_time(async { log.fetch_messages(id, first).await.map_err(down) }).await?)
}

fn each(jobs: &[Weak<Mutex<Job>>], mut visit: impl FnMut(&mut Job)) {
    jobs.iter().filter_map(Weak::upgrade).for_each(|job| visit(&mut lock(&job)));
}

/// From a random version, a writer that loaded a deleted session cannot overwrite its successor. It
/// stays below 2^53 for databases whose numbers are floats.
fn first_version() -> i64 {
    (random() % (1 << 52)) as i64
}

async fn in_time<T: Send>(
    work: impl Future<Output = Result<T, Error>> + Send,
) -> Result<T, Unsaved> {
    match within(STORE_TIMEOUT, work).await {
        Ok(result) => result.map_err(|error| Unsaved { error, status: SaveStatus::Unknown }),
        Err(fault) => Err(Unsaved { error: faulted(&fault), status: SaveStatus::InFlight }),
    }
}

pub(super) fn faulted(fault: &Fault) -> Error {
    down(fault.to_string().into())
}

fn down(error: StoreError) -> Error {
    Error::new(ErrorKind::StoreUnavailable, "the session's store is unavailable").caused_by(error)
}
