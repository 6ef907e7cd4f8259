//! One round with the store: load the record, apply a batch of changes, and compare and swap.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::record::Record;
use crate::declare::Run;
use crate::session::contain::{Deadline, Fault};
use crate::session::span::CallSpan;
use crate::store::DynStore;
use crate::sys::{Timer, lock, random};
use crate::{Error, ErrorKind, SessionRecord, StoreError};

/// The time for one change, with its wait in the queue and all its retries.
pub(crate) const STORE_TIMEOUT: Duration = Duration::from_secs(30);

/// A change that fails must leave the record as it was. `None` is a session that does not exist.
pub(super) type Change = Box<dyn Fn(&mut Option<Record>) -> Result<(), Error> + Send>;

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
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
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
    /// Ends the job unless it has ended. `fate` is its fate if it is being saved.
    pub fn finish(&mut self, result: Result<(), (&Error, Fate)>) {
        let fate = |fate| if matches!(self, Self::Saving(_)) { fate } else { Fate::NotSent };
        if !matches!(self, Self::Done(_)) {
            let unsaved =
                |(error, sent): (&Error, _)| Unsaved { error: error.duplicate(), fate: fate(sent) };
            *self = Self::Done(result.map_err(unsaved));
        }
    }

    fn apply(&mut self, record: &mut Option<Record>) {
        *self = match std::mem::replace(self, Self::Done(Ok(()))) {
            Self::Queued(change) | Self::Saving(change) => match change(record) {
                Ok(()) => Self::Saving(change),
                Err(error) => Self::Done(Err(Unsaved { error, fate: Fate::NotSent })),
            },
            done => done,
        };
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
    id: String,
    more: impl Fn() -> Vec<Weak<Mutex<Job>>> + Send + Sync,
) {
    let mut jobs = Vec::new();
    let rounds = async {
        for conflicts in 1_u32.. {
            // The jobs are taken before the load, so that none of them sees a stale record.
            jobs.extend(more());
            if attempt(&*store, &id, &jobs).await? {
                break;
            }
            each(&jobs, Job::requeue);
            let most = 250 << conflicts.min(9);
            Timer::new(Duration::from_micros(random() as u64 % most)).await;
        }
        Ok(())
    };
    let result = in_time(rounds).await;
    each(&jobs, |job| job.finish(result.as_ref().map_err(|u| (&u.error, u.fate)).copied()));
}

/// Returns false if another writer came first.
async fn attempt(store: &dyn DynStore, id: &str, jobs: &[Weak<Mutex<Job>>]) -> Result<bool, Error> {
    let old = store.fetch(id).await.map_err(down)?;
    let mut record = old.as_ref().map(|old| Record::decode(old.text())).transpose()?;
    let mut is_wanted = false;
    each(jobs, |job| {
        job.apply(&mut record);
        is_wanted |= matches!(job, Job::Saving(_));
    });
    let text = record.filter(|_| is_wanted).map(|record| record.encode());
    let Some(text) = text.filter(|text| old.as_ref().is_none_or(|old| old.text() != text)) else {
        return Ok(true);
    };
    let expected = old.map(|old| old.version());
    let version = expected.map_or_else(first_version, |version| version.wrapping_add(1));
    store.swap(id, &SessionRecord::new(version, text), expected).await.map_err(down)
}

/// Returns false if the id is taken.
pub(super) async fn create(store: &dyn DynStore, id: &str, record: &Record) -> Result<bool, Error> {
    let record = SessionRecord::new(first_version(), record.encode());
    Ok(in_time(async { store.swap(id, &record, None).await.map_err(down) }).await?)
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
    match Deadline::new(STORE_TIMEOUT).run(&CallSpan::none(), || Run::later(work)).await {
        Ok(result) => result.map_err(|error| Unsaved { error, fate: Fate::Unknown }),
        Err(fault) => Err(Unsaved { error: faulted(&fault), fate: Fate::InFlight }),
    }
}

pub(super) fn faulted(fault: &Fault) -> Error {
    down(fault.to_string().into())
}

fn down(error: StoreError) -> Error {
    Error::new(ErrorKind::StoreUnavailable, "the session's store is unavailable").caused_by(error)
}
