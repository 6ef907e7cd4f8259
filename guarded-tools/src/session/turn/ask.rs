//! Puts a call's question to a human, and goes on with the answer or leaves the turn waiting.

use super::approver::{consult, interrupt, unavailable};
use super::claim::{Settlement, Won};
use super::driver::{Driver, Flow};
use crate::Reason;
use crate::session::approval::{ApprovalRequest, Decision, Verdict};
use crate::session::audit::{Details, EventKind};
use crate::session::interrupts::Watch;
use crate::session::output::{CallResult, Outcome, Turn};
use crate::session::persist::{ASKER_LEASE, Asker, Fate, Unsaved};
use crate::session::pipeline::{Call, Draft};
use crate::session::state::{
    Claim, Lease, MAX_WAITING, NO_PLACE, Slot, Stage, State, TurnSnapshot,
};
use crate::sys::clock;

const MAX_FOLLOWING: usize = 64;

/// What became of a request while its asker was there.
enum Reply {
    Claimed(Claim<Box<Won>>),
    /// It waits for the host's `resolve`.
    Deferred(ApprovalRequest),
    /// It was never made.
    Refused(CallResult),
}

impl<'a> Driver<'a> {
    /// Takes the turn to its end, or to a request that the host must resolve.
    pub async fn drive(&mut self, mut flow: Flow<'a>) -> Turn {
        loop {
            flow = match self.advance(flow).await {
                Flow::Leave(turn) => return turn,
                Flow::Ask(call, draft) => Box::pin(self.ask(*call, draft)).await,
                flow => flow,
            };
        }
    }

    async fn ask(&mut self, mut call: Call<'a>, draft: Box<Draft>) -> Flow<'a> {
        let Some(watch) = self.guard.interrupts.watch(self.scope.epoch, &draft.id) else {
            return self.end(call, CallResult::of(Reason::Interrupted));
        };
        let asker = self.guard.keeper.id().map(|_| Asker::new(&draft.id));
        let reply = match self.reply(&mut call, draft, &watch).await {
            Ok(reply) => reply,
            Err(unsaved) => return self.withdraw(call, unsaved).await,
        };
        asker.into_iter().for_each(Asker::hand_over);
        drop(watch);
        match reply {
            Reply::Claimed(Claim::Won(won)) => self.carry_out(call, *won).await,
            Reply::Claimed(Claim::Lost(turn)) => self.adopt(&call, turn),
            // Someone else settled it, so long ago that the turn is forgotten.
            Reply::Claimed(Claim::Unknown) => {
                self.scope.lease = None;
                self.leave_unconfirmed(call, self.snapshot().unknown(self.outcomes.len()))
            }
            Reply::Deferred(request) => self.leave_waiting(&call, request),
            Reply::Refused(result) => self.end(call, result),
        }
    }

    /// After an error the request may be waiting in the store.
    async fn reply(
        &mut self,
        call: &mut Call<'a>,
        draft: Box<Draft>,
        watch: &Watch<'_>,
    ) -> Result<Reply, Unsaved> {
        let guard = self.guard;
        let lease_before = self.scope.lease;
        let request = match self.record_request(draft).await {
            Ok(Ok(request)) => request,
            Err(unsaved) if unsaved.fate != Fate::NotSent => return Err(unsaved),
            not_made => {
                self.scope.lease = lease_before;
                let unsaved = |unsaved: Unsaved| Some(CallResult::unsaved(&unsaved.error));
                let result = not_made.map_or_else(unsaved, Result::err);
                return Ok(Reply::Refused(result.expect("the request was not made")));
            }
        };
        report_asked(call, &request, guard.settings.observe_values);

        let id = request.id().to_owned();
        let Some(mut decision) = consult(guard, &request, watch).await else {
            let expire = move |state: &mut State| state.ledger.abandon_request(&id);
            guard.keeper.update(expire).await?;
            let id = request.id().to_owned();
            return guard
                .with_ledger(move |state| state.ledger.recall(&id))
                .await
                .map(Reply::Claimed);
        };
        if decision.answer.verdict == Verdict::Defer
            && decision.also.is_empty()
            && decision.permits.is_empty()
        {
            if guard.settings.approver.is_some() {
                guard.keeper.update(move |state| state.ledger.renew(&id, |_| u64::MAX)).await?;
            }
            if watch.release() {
                return Ok(Reply::Deferred(request));
            }
            decision = interrupt();
        }
        self.claim(&request, decision).await.map(Reply::Claimed)
    }

    /// An approver's decision that cannot be carried out counts as `unavailable`.
    async fn claim(
        &self,
        request: &ApprovalRequest,
        mut decision: Decision,
    ) -> Result<Claim<Box<Won>>, Unsaved> {
        loop {
            let stop = decision.answer.stop;
            let claimed =
                match Settlement::check(self.guard, request, self.snapshot(), decision).await {
                    Ok(settlement) => settlement.claim(self.guard, request.id()).await?,
                    Err(error) => Err(error),
                };
            match claimed {
                Ok(claim) => return Ok(claim),
                Err(error) => decision = unavailable(error.to_string()),
            }
            decision.answer.stop = stop;
        }
    }

    /// Puts the request in the ledger, and the turn with it if this is its first.
    async fn record_request(
        &mut self,
        draft: Box<Draft>,
    ) -> Result<Result<ApprovalRequest, CallResult>, Unsaved> {
        let not_sent = |unsaved| Unsaved { fate: Fate::NotSent, ..unsaved };
        let following = self.look_ahead().await.map_err(not_sent)?;
        let (turn, settings) = (self.snapshot(), &self.guard.settings);
        let slots = self.scope.lease.is_none().then(|| self.slots());
        // The lease comes first, so that a drop during the save withdraws the request.
        let lease = *self.scope.lease.get_or_insert(Lease { turn, claims: 0 });
        self.saved = self.outcomes.len();
        let expires_at = clock::after(settings.approval_ttl);
        let has_asker = settings.approver.is_some() && self.guard.keeper.id().is_some();

        let record = move |state: &mut State| {
            if state.was_declined(draft.declined_as) {
                return Err(CallResult::of(Reason::UserDeclined));
            }
            if state.ledger.waiting().count() >= MAX_WAITING {
                return Err(CallResult::of(Reason::ApprovalUnavailable).because(NO_PLACE));
            }
            let following =
                following.iter().map(|later| later.request(state, turn, expires_at, Vec::new()));
            let request = draft.request(state, turn, expires_at, following.collect());
            if let Some(slots) = &slots {
                state.ledger.insert(turn, slots.clone());
            }
            let lapses_at =
                if has_asker { expires_at.min(clock::after(ASKER_LEASE)) } else { expires_at };
            state.ledger.ask(lease, request.clone(), lapses_at).map_err(CallResult::of)?;
            Ok(request)
        };
        self.guard.with_ledger(record).await
    }

    /// The questions that the turn's later calls would have, as things stand.
    async fn look_ahead(&self) -> Result<Vec<Draft>, Unsaved> {
        let (asking, mut following) = (self.outcomes.len(), Vec::new());
        let mut later =
            (asking + 1..self.calls.len()).filter(|&index| self.runs_alone(index)).peekable();
        if !self.guard.settings.look_ahead || later.peek().is_none() {
            return Ok(following);
        }
        let mut forecast = self.guard.keeper.update(|state| state.forecast()).await?;
        let trial =
            |index: usize| Call::trial(self.guard, self.calls[index].sent(index), self.snapshot());
        trial(asking).try_out(&mut forecast);
        for index in later {
            let mut call = trial(index);
            let Some((why, input)) = call.try_out(&mut forecast) else { continue };
            if !self.decided.contains_key(&index) {
                following.extend(call.foresee(why, input).await);
            }
            if following.len() == MAX_FOLLOWING {
                break;
            }
        }
        Ok(following)
    }

    fn slots(&self) -> Vec<Slot> {
        let slots = self.calls.iter().enumerate().map(|(index, call)| {
            let sent = call.sent(index);
            let stage = match self.outcomes.get(index) {
                Some(Some(outcome)) => Stage::Ended(outcome.result.clone()),
                _ => {
                    let arguments = sent.arguments.filter(|_| self.snapshot().within_steps(index));
                    Stage::Held { arguments: arguments.map(Into::into), decided: None }
                }
            };
            let (call_id, tool, caller) =
                (sent.id.into(), sent.tool.into(), sent.caller.map(Into::into));
            Slot { call_id, tool, caller, approval_id: None, stage }
        });
        slots.collect()
    }

    /// The store has failed while the request may be waiting in it. The model hears that nothing ran
    /// only once the store has confirmed that nothing can.
    async fn withdraw(&mut self, call: Call<'a>, unsaved: Unsaved) -> Flow<'a> {
        let (index, refused) = (self.outcomes.len(), CallResult::unsaved(&unsaved.error));
        let mut fate = unsaved.fate;
        // The second try learns whether a first one that failed went through all the same.
        for _ in 0..2 {
            let Some(lease) = self.scope.lease.filter(|_| fate != Fate::InFlight) else { break };
            let result = refused.clone();
            match self
                .guard
                .keeper
                .update(move |state| state.ledger.withdraw(lease, index, &result))
                .await
            {
                Ok(Some(turn)) => return self.adopt(&call, turn),
                Ok(None) => {
                    self.scope.lease = None;
                    return self.end(call, refused);
                }
                Err(unsaved) => fate = unsaved.fate,
            }
        }
        self.abandon();
        const MAY_STILL_RUN: &str = "The call has not run yet, but its request for approval could \
            not be withdrawn, so it still may. Do not repeat it without checking.";
        let unknown = CallResult::saying(Reason::OutcomeUnknown, Some(MAY_STILL_RUN));
        self.leave_unconfirmed(call, CallResult { error: refused.error, ..unknown })
    }

    /// Someone else has ended the turn or drives it, and reports its calls.
    fn adopt(&mut self, call: &Call, mut turn: Turn) -> Flow<'a> {
        // The ledger may have cut the outputs that came before.
        let own = self.take_turn().outcomes;
        turn.outcomes.splice(..own.len(), own);
        drop(call.outcome(turn.outcomes[call.sent().index].result.clone()));
        Flow::Leave(turn)
    }

    /// Leaves the turn to whoever resolves `request`.
    fn leave_waiting(&mut self, call: &Call, request: ApprovalRequest) -> Flow<'a> {
        let pending = CallResult::of(Reason::ApprovalRequired);
        self.outcomes
            .push(Some(Outcome { approval: Some(request), ..call.outcome(pending.clone()) }));
        for (index, later) in self.calls.iter().enumerate().skip(self.outcomes.len()) {
            let sent = later.sent(index);
            self.outcomes.push(Some(Outcome::new(
                sent.id,
                sent.tool,
                sent.caller,
                pending.clone(),
            )));
        }
        Flow::Leave(self.take_turn())
    }

    /// Gives the rest of the turn a result that says that its ends are not known here.
    fn leave_unconfirmed(&mut self, mut call: Call<'a>, result: CallResult) -> Flow<'a> {
        loop {
            let error = result.error.as_deref().map(Into::into);
            let _ = call.report(EventKind::Unconfirmed, |details| Details { error, ..details });
            self.outcomes.push(Some(call.outcome(result.clone())));
            if self.outcomes.len() == self.calls.len() {
                return Flow::Leave(self.take_turn());
            }
            call = self.next_call();
        }
    }

    fn snapshot(&self) -> TurnSnapshot {
        self.scope.snapshot.expect("a turn that asks has arrived")
    }
}

fn report_asked(call: &mut Call, request: &ApprovalRequest, with_values: bool) {
    call.details().approval_id = Some(request.id().to_owned());
    let _ = call.report(EventKind::Asked, |details| Details {
        why: Some(request.why()),
        sources: request.sources().to_vec(),
        arguments: with_values.then(|| request.arguments().clone()),
        preview: request.preview().filter(|_| with_values).map(Into::into),
        ..details
    });
}
