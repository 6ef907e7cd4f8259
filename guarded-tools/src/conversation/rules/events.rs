//! What happens to a conversation: someone speaks, decides or stops it, or the model replies.

use std::mem;

use super::advance::{MAX_HISTORY_BYTES, Next, Rest};
use super::change::{Change, live_driver};
use super::round::record_results;
use super::settled::{has_expired, open_turn};
use crate::conversation::history::{Compaction, Entry, ModelTurn, Text};
use crate::digest::Digest;
use crate::output::CallResult;
use crate::session::state::{Halt, Phase, Settled, Speaker, TurnSnapshot};
use crate::session::turn::logged;
use crate::text::shorten;
use crate::{Error, ErrorKind, Reply, Usage};

/// Whether a decision can be carried out.
pub(crate) enum Decidable {
    Yes(Next),
    /// Its request does not wait. If this does not say what became of it, the log may.
    No(Option<Settled>),
}

pub(crate) fn history_full() -> Error {
    let message = "the conversation's history has reached its limit of 256 MiB; start a new one";
    Error::new(ErrorKind::HistoryFull, message)
}

impl Change<'_> {
    /// Stores a text, unless the history is full.
    pub fn say(&mut self, source: Option<&str>, text: &str) -> bool {
        if self.thread.bytes.saturating_add(text.len() as u64) > MAX_HISTORY_BYTES {
            return false;
        }
        if self.thread.entries == 0 {
            self.adopt_session();
        }
        let mut digest = Digest::START;
        digest.maybe(source).add(text);
        let speaker = if source.is_some() { Speaker::Outsider } else { Speaker::User };
        let driver = live_driver(&self.thread);
        // A double click, or another try after a failed request. An alert that repeats while the
        // first is queued is another event.
        let is_heard = self.thread.queued.is_none();
        let is_repeat =
            self.thread.unanswered == Some(digest) && (is_heard || speaker == Speaker::User);
        match source {
            Some(source) => self.state.expose(&shorten(source)),
            None => self.state.stop = None,
        }
        if is_repeat {
            if is_heard {
                self.hear(speaker);
            }
            return true;
        }
        if speaker == Speaker::User && !self.guard.settings.keep_requests {
            self.cancel();
        }
        let is_in_round = driver.is_some() || matches!(self.thread.phase, Phase::Calling(_));
        let is_queued = is_in_round || self.thread.queued.is_some();
        let (source, text) = (source.map(Into::into), text.to_owned());
        self.append(Entry::Text(Text { source, text, is_queued }));
        self.thread.unanswered = Some(digest);
        if is_queued {
            self.thread.queued = self.thread.queued.max(Some(speaker));
        } else {
            // A driver whose lease has lapsed must not store a reply to what came before.
            self.thread.driver = None;
            self.hear(speaker);
        }
        true
    }

    /// The turns of a plain session are in no history, so none of them may go on.
    fn adopt_session(&mut self) {
        self.state.interrupted_through = self.state.turns;
        self.effects.closed = mem::take(&mut self.state.ledger).interrupt(|_| false);
        self.state.ledger.is_logged = true;
    }

    pub fn stop(&mut self) {
        self.state.stop = Some((0, 0));
        self.cancel();
        if let (None, Phase::Calling(turn)) = (self.thread.driver, self.thread.phase)
            && !self.is_unfinished(turn)
        {
            self.log_results(turn);
        }
    }

    pub fn reset_limits(&mut self) {
        self.state.reset_limits();
        (self.thread.requests, self.thread.halt) = (0, None);
    }

    pub fn end_hand_off(&mut self) {
        self.thread.halt.take_if(|halt| *halt == Halt::HandOff);
    }

    /// Takes the lease for a decision about the request with this id.
    pub fn decide(&mut self, me: u128, id: &str) -> Decidable {
        let Phase::Calling(turn) = self.thread.phase else { return Decidable::No(None) };
        let request = self.question(turn).and_then(|turn| turn.request().cloned());
        let Some(request) = request.filter(|request| request.id() == id) else {
            let settled = open_turn(self.state, &self.thread).map(|open| open.requests);
            return Decidable::No(settled.into_iter().flatten().find(|it| it.request == id));
        };
        Decidable::Yes(match self.take_lease(me) {
            false => Next::Wait,
            true if has_expired(&request) => self.ask_anew(turn),
            true => Next::Resolve(turn),
        })
    }

    /// Stores the model's turn with its exposure, and enters its calls, if `me` may go on.
    pub fn reply(&mut self, me: u128, turn: &ModelTurn, usage: Usage, is_external: bool) -> Next {
        self.count(usage);
        if !self.may_go_on(me) {
            return self.advance(me, true);
        }
        if is_external {
            self.state.expose(Reply::SOURCE);
        }
        let is_exposed = !self.state.sources.is_empty();
        let entry = self.append(Entry::Turn(ModelTurn { is_exposed, ..turn.clone() }));
        self.thread.requests += 1;
        if self.thread.queued.is_none() {
            self.thread.unanswered = None;
        }
        if !turn.calls.is_empty() {
            let max_steps = self.guard.settings.max_steps;
            // The model has been told of the limit already, and has had its chance to answer.
            if max_steps.is_some_and(|max| self.state.steps > max) {
                self.thread.halt = Some(Halt::Steps);
            }
            let entered = logged::enter(self.state, self.guard.nonce, max_steps, &turn.calls);
            self.thread.phase = Phase::Calling(entered);
            self.take_lease(me);
            Next::Run(entered, entry)
        } else if turn.is_paused {
            self.advance(me, true)
        } else {
            self.thread.phase = Phase::Answered;
            self.leave(Rest::Answer)
        }
    }

    /// Takes what a driver has seen of the calls of `turn`.
    pub fn ran(&mut self, me: u128, turn: TurnSnapshot, results: &[CallResult]) -> Next {
        record_results(&mut self.state.ledger, turn, results);
        self.advance(me, false)
    }

    /// `make` is told whether the session has external data.
    pub fn compact(
        &mut self,
        me: u128,
        usage: Usage,
        is_external: bool,
        make: impl Fn(bool) -> Compaction,
    ) -> Next {
        self.count(usage);
        if self.may_go_on(me) {
            if is_external {
                self.state.expose(Reply::SOURCE);
            }
            self.append(Entry::Compaction(make(!self.state.sources.is_empty())));
        }
        self.advance(me, true)
    }

    fn count(&mut self, usage: Usage) {
        for (total, tokens) in
            self.thread.tokens.iter_mut().zip([usage.input, usage.output, usage.cached])
        {
            *total = total.saturating_add(tokens);
        }
    }
}
