//! What the values of one conversation share, and how they change its state and read its log.

use std::sync::{Arc, Mutex};

use super::history::{Entry, History};
use super::model::DynModel;
use super::rules::{Change, Effects, Limits, Rest, history_full};
use super::step::{Answer, Question, Step};
use super::update::OnUpdate;
use crate::session::guard::Guard;
use crate::session::persist::Storage;
use crate::sys::lock;
use crate::text::for_screen;
use crate::{AnySession, Error};

pub(super) struct Shared {
    pub session: AnySession,
    pub model: Box<dyn DynModel>,
    /// With the library's notices.
    pub system: String,
    /// The model's definitions of the tools.
    pub tools: String,
    pub on_update: Option<Arc<OnUpdate>>,
    pub compact_at: Option<u64>,
    pub limits: Limits,
    /// The log itself in memory, and a copy of its start with a store.
    pub history: Arc<Mutex<History>>,
}

impl Shared {
    pub fn guard(&self) -> &Arc<Guard> {
        &self.session.guard
    }

    /// Makes an atomic change. It also gives the length of the log after it.
    pub async fn change<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Change) -> T + Send + 'static,
    ) -> Result<(T, u64), Error> {
        let (guard, limits) = (self.guard(), self.limits);
        let keep = |history: &mut History, effects: &mut Effects| {
            let appended = std::mem::take(&mut effects.appended);
            history.extend(effects.entries - appended.len() as u64, appended)
        };
        let (value, effects) = match &guard.state {
            Storage::Memory { state, .. } => {
                let mut history = lock(&self.history);
                let (value, mut effects) = Change::apply(guard, limits, &mut lock(state), change);
                keep(&mut history, &mut effects)?;
                (value, effects)
            }
            Storage::Stored(_) => {
                let own = Arc::clone(guard);
                let saved =
                    guard.state.update(move |state| Change::apply(&own, limits, state, &change));
                let (value, mut effects) = saved.await?;
                keep(&mut lock(&self.history), &mut effects)?;
                (value, effects)
            }
        };
        if effects.cancels {
            // A driver in another process finds out from the record.
            guard.state.interrupts().raise();
        }
        guard.report_closed(&effects.closed);
        Ok((value, effects.entries))
    }

    /// Brings `history` up to date.
    pub async fn read_log(&self) -> Result<(), Error> {
        let entries = self.guard().state.read(|state| state.thread.as_ref().map(|it| it.entries));
        self.catch_up(entries.await?.unwrap_or(0)).await
    }

    /// Makes sure that `history` has the first `entries` of the log.
    pub async fn catch_up(&self, entries: u64) -> Result<(), Error> {
        let first = lock(&self.history).len();
        if let (true, Storage::Stored(stored)) = (first < entries, &self.guard().state) {
            let messages = stored.messages(first).await?;
            let decoded = messages.into_iter().map(|text| Entry::decode(&text).map(Arc::new));
            let decoded = decoded.collect::<Result<_, _>>()?;
            lock(&self.history).extend(first, decoded)?;
        }
        lock(&self.history).require(entries)
    }

    /// The step of a conversation that came to `rest` with a log of so many `entries`.
    pub async fn step(&self, rest: Rest, entries: u64) -> Result<Step, Error> {
        match rest {
            Rest::Answer => self.catch_up(entries).await?,
            Rest::Question(request) => {
                self.catch_up(entries).await?;
                let texts = self.guard().settings.history.as_ref().map(|read| read());
                let request = request.with_evidence(&texts.unwrap_or_default());
                return Ok(Step::Question(Question::new(self.guard(), request)));
            }
            Rest::Stopped(reason) => return Ok(Step::Stopped(reason)),
            Rest::Full => return Err(history_full()),
        }
        let history = lock(&self.history);
        let turns = history.answer(entries);
        let raw_text: String = turns.iter().map(|turn| &*turn.raw_text).collect();
        let has_external_data = turns.iter().any(|turn| turn.is_exposed);
        Ok(Step::Answer(Answer { text: for_screen(&raw_text), raw_text, has_external_data }))
    }
}
