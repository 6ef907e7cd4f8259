//! Drives a turn's calls in order, through any waits for a human.

use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::admit::Progress;
use super::approval::Request;
use super::call::{Call, Question, Step};
use super::contain::{Deadline, Fault, join_into};
use super::ending::Ending;
use super::event::Details;
use super::ledger::{Asked, Claim, Lease, Slot, Stage, Won};
use super::span::CallSpan;
use super::state::{Arrival, State};
use super::{ApprovalRequest, Decision, EventKind, Outcome, Session, ToolCall, Turn, clock};
use crate::digest::Digest;
use crate::sys::random;
use crate::{Agent, Error, ErrorKind, Reason};

/// How many neighbouring non-sinks run at once.
const MAX_BATCH: usize = 32;

/// A call as the model sent it, without arguments that are too large or no longer needed.
pub(super) struct Sent {
    id: String,
    tool: String,
    arguments: Option<String>,
}

impl Sent {
    pub fn new(ToolCall { id, name, arguments }: ToolCall, max_bytes: usize) -> Self {
        Self { id, tool: name, arguments: (arguments.len() <= max_bytes).then_some(arguments) }
    }

    fn recorded(slot: &Slot) -> Self {
        let arguments = match &slot.stage {
            Stage::Held { arguments } => arguments.clone(),
            _ => None,
        };
        Self { id: slot.call_id.clone(), tool: slot.tool.clone(), arguments }
    }
}

pub(super) async fn run<A: Agent>(session: &Session<A>, calls: &[Sent]) -> Turn {
    Driver::new(session, calls, Progress::new(calls.len())).drive().await
}

/// Goes on with a turn of one call, which has turned out to need approval.
pub(super) async fn ask_alone<A: Agent>(
    progress: Progress,
    call: Call<'_, A>,
    question: Box<Question>,
) -> Outcome {
    let calls = [Sent { id: String::new(), tool: call.subject.tool.to_owned(), arguments: None }];
    let mut driver = Driver::new(call.session, &calls, progress);
    let mut turn = match driver.ask(call, *question).await {
        ControlFlow::Break(turn) => turn,
        ControlFlow::Continue(()) => driver.drive().await,
    };
    turn.outcomes.swap_remove(0)
}

pub(super) async fn resolve<A: Agent>(
    session: &Session<A>,
    id: &str,
    decision: Decision,
) -> Result<Turn, Error> {
    let won = match claim(session, id, &decision).await? {
        Claim::Won(won) => won,
        Claim::Lost(turn) => return Ok(turn),
        Claim::Unknown => {
            let message = "this session has no such approval request, or no longer remembers it";
            return Err(Error::new(ErrorKind::UnknownApproval, message));
        }
    };
    let calls: Vec<_> = won.turn.slots.iter().map(Sent::recorded).collect();
    let progress = Progress { calls: calls.len(), arrival: Some(won.turn.arrival), lease: None };
    let mut driver = Driver::new(session, &calls, progress);
    driver.outcomes = won.turn.view().outcomes;
    driver.outcomes.truncate(won.index);
    let call = driver.call(won.index);
    driver.carry_out(call, won, &decision).await;
    Ok(driver.drive().await)
}

async fn claim<A: Agent>(
    session: &Session<A>,
    id: &str,
    decision: &Decision,
) -> Result<Claim, Error> {
    let claim = |state: &mut State| {
        let Some(asked) = state.ledger.asked(id) else { return state.ledger.recall(id) };
        let (request, call) = (Arc::clone(&asked.request), asked.call);
        if decision.refusal == Some(Reason::UserDeclined) && session.settings.remember_declines {
            state.decline(call);
            state.decline(Digest::of_call(&request.tool, &request.arguments));
        }
        let ending =
            decision.ending().or_else(|| state.allows(&request.tool).err().map(Ending::of));
        let stage = ending.map_or(Stage::Running, Stage::Ended);
        state.ledger.claim(id, stage, session.busy_until(&request.tool))
    };
    session.with_ledger(claim).await
}

struct Driver<'a, A: Agent> {
    session: &'a Session<A>,
    calls: &'a [Sent],
    progress: Progress,
    /// Of the calls that have ended, which are always the first ones.
    outcomes: Vec<Outcome>,
    /// Of the calls after those, while they run concurrently.
    batch: Vec<Option<Outcome>>,
    /// How many of `outcomes` the ledger has.
    saved: usize,
    /// Once something could not be recorded, this is how all further calls end.
    halted: Option<Ending>,
    /// After one failed save the turn waits for the store no more.
    save_failed: bool,
}

impl<'a, A: Agent> Driver<'a, A> {
    fn new(session: &'a Session<A>, calls: &'a [Sent], progress: Progress) -> Self {
        let outcomes = Vec::with_capacity(calls.len());
        let (batch, saved, halted, save_failed) = Default::default();
        Self { session, calls, progress, outcomes, batch, saved, halted, save_failed }
    }

    async fn drive(&mut self) -> Turn {
        loop {
            self.save().await;
            let index = self.outcomes.len();
            if index == self.calls.len() {
                self.progress.lease = None;
                return Turn { outcomes: mem::take(&mut self.outcomes) };
            } else if let Some(ending) = self.halted.clone() {
                for index in index..self.calls.len() {
                    self.outcomes.push(self.call(index).finish(ending.clone()));
                }
            } else if !self.is_sink(index) {
                self.run_batch().await;
            } else if let ControlFlow::Break(turn) = self.run_sink().await {
                return turn;
            }
        }
    }

    fn call(&self, index: usize) -> Call<'a, A> {
        let sent = &self.calls[index];
        let mut call = Call::new(self.session, index, &sent.id, &sent.tool);
        call.subject.arrival = self.progress.arrival;
        call
    }

    /// A call past the step limit is only refused, so it needs no place of its own in the order.
    fn is_sink(&self, index: usize) -> bool {
        self.progress.arrival.is_none_or(|arrival| arrival.within_steps(index))
            && self.session.entry(&self.calls[index].tool).is_some_and(|entry| entry.is_sink)
    }

    fn push(&mut self, outcome: Outcome) {
        if outcome.reason() == Some(Reason::StoreUnavailable) {
            self.halted.get_or_insert_with(|| outcome.ending.clone());
        }
        self.outcomes.push(outcome);
    }

    async fn run_batch(&mut self) {
        let mut batch = Vec::new();
        for index in (self.outcomes.len()..self.calls.len()).take(MAX_BATCH) {
            if self.is_sink(index) {
                break;
            }
            let mut call = self.call(index);
            let arguments = self.calls[index].arguments.as_deref();
            let admitted = call.admit(&mut self.progress, arguments).await;
            let halts = matches!(&admitted, Err(e) if e.reason == Some(Reason::StoreUnavailable));
            batch.push(async move {
                let ending = match admitted {
                    Ok(admitted) => call.perform(admitted).await.unasked(),
                    Err(ending) => *ending,
                };
                call.finish(ending)
            });
            if halts {
                break;
            }
        }
        join_into(batch, &mut self.batch).await;
        mem::take(&mut self.batch).into_iter().flatten().for_each(|outcome| self.push(outcome));
    }

    async fn run_sink(&mut self) -> ControlFlow<Turn> {
        let index = self.outcomes.len();
        let mut call = self.call(index);
        let arguments = self.calls[index].arguments.as_deref();
        let step = match call.admit(&mut self.progress, arguments).await {
            Ok(admitted) => call.perform(admitted).await,
            Err(ending) => Step::Ended(ending),
        };
        match step {
            Step::Done(text) => self.end(call, Ending::done(text)),
            Step::Ended(ending) => self.end(call, *ending),
            Step::Ask(question) => Box::pin(self.ask(call, *question)).await,
        }
    }

    fn end(&mut self, mut call: Call<'_, A>, ending: Ending) -> ControlFlow<Turn> {
        self.push(call.finish(ending));
        ControlFlow::Continue(())
    }

    /// Breaks with the turn as it stands if it is no longer ours to drive.
    async fn ask(&mut self, mut call: Call<'_, A>, question: Question) -> ControlFlow<Turn> {
        let request = match self.record_request(&question).await {
            Ok(request) => request,
            Err(ending) => return self.end(call, ending),
        };
        let session = self.session;
        let with_values = session.settings.observe_values;
        call.details().approval_id = Some(request.id().to_owned());
        let _ = call.report(EventKind::Asked, |details| Details {
            why: Some(request.why()),
            sources: request.sources().to_vec(),
            arguments: with_values.then_some(question.arguments),
            preview: question.preview.filter(|_| with_values),
            ..details
        });
        let Some(approver) = &session.settings.approver else {
            call.leave(&Ending::of(Reason::ApprovalRequired));
            return ControlFlow::Break(self.park(request));
        };

        let mut deadline = Deadline::new(session.settings.approval_ttl);
        let answer = deadline.run(&CallSpan::none(), || approver(request.clone())).await;
        let decision = match answer {
            Ok(decision) => decision,
            Err(fault @ Fault::Panicked(_)) => {
                Decision { error: Some(format!("the approver {fault}")), ..Decision::unavailable() }
            }
            Err(Fault::TimedOut(_)) => {
                self.abandon();
                Decision::unavailable()
            }
        };
        match claim(session, request.id(), &decision).await {
            Ok(Claim::Won(won)) => self.carry_out(call, won, &decision).await,
            Ok(Claim::Lost(turn)) => {
                self.progress.lease = None;
                call.leave(&turn.outcomes[self.outcomes.len()].ending);
                return ControlFlow::Break(turn);
            }
            // Someone else settled it, so long ago that the turn is forgotten.
            Ok(Claim::Unknown) => self.halted = Some(Ending::unknown(request.idempotency_key())),
            Err(error) => return self.end(call, Ending::unsaved(error)),
        }
        ControlFlow::Continue(())
    }

    /// Puts the next call's request in the ledger, and the turn with it if this is its first.
    async fn record_request(&mut self, question: &Question) -> Result<ApprovalRequest, Ending> {
        let (session, index) = (self.session, self.outcomes.len());
        let arrival = self.progress.arrival.expect("a call that asks has been admitted");
        let lease = self.progress.lease.unwrap_or(Lease::first(&arrival));
        let tool = &self.calls[index].tool;
        let shown = Digest::of_call(tool, &question.arguments);
        let id = format!("{:032x}", random());

        let record = |state: &mut State| {
            if state.was_declined(question.call) || state.was_declined(shown) {
                return Err(Ending::of(Reason::UserDeclined));
            }
            if state.ledger.is_full() {
                return Err(
                    Ending::of(Reason::ApprovalUnavailable).because("too many requests wait")
                );
            }
            let request = Arc::new(Request {
                id: id.clone(),
                tool: tool.clone(),
                why: question.why,
                sources: state.sources_before(&arrival),
                preview: question.preview.clone(),
                destinations: state.user_text.judge(&question.destinations),
                arguments: question.arguments.clone(),
                idempotency_key: arrival.call_info(index).id().to_owned(),
                expires_at_ms: clock::after(session.settings.approval_ttl),
            });
            if self.progress.lease.is_none() {
                state.ledger.insert(arrival, self.slots(&arrival));
            }
            let asked = Asked {
                request: Arc::clone(&request),
                replay: question.replay.clone(),
                declaration: question.declaration,
                call: question.call,
            };
            state.ledger.ask(lease, index, asked).map_err(Ending::of)?;
            Ok(ApprovalRequest(request))
        };
        let recorded = session.with_ledger(record).await;
        // A save that failed may still have gone through, and then the request must be withdrawn.
        if !matches!(recorded, Ok(Err(_))) {
            self.progress.lease = Some(lease);
            self.saved = index;
        }
        recorded.map_err(Ending::unsaved)?
    }

    fn slots(&self, arrival: &Arrival) -> Vec<Slot> {
        let slots = self.calls.iter().enumerate().map(|(index, sent)| {
            let stage = match self.outcomes.get(index) {
                Some(outcome) => Stage::Ended(outcome.ending.clone()),
                None if arrival.within_steps(index) => {
                    Stage::Held { arguments: sent.arguments.clone() }
                }
                None => Stage::Held { arguments: None },
            };
            Slot { call_id: sent.id.clone(), tool: sent.tool.clone(), approval_id: None, stage }
        });
        slots.collect()
    }

    /// Leaves the turn to whoever resolves `request`.
    fn park(&mut self, request: ApprovalRequest) -> Turn {
        self.progress.lease = None;
        let mut outcomes = mem::take(&mut self.outcomes);
        let mut approval = Some(request);
        for sent in &self.calls[outcomes.len()..] {
            let pending = Outcome::new(&sent.id, &sent.tool, Ending::of(Reason::ApprovalRequired));
            outcomes.push(Outcome { approval: approval.take(), ..pending });
        }
        Turn { outcomes }
    }

    /// Acts on the decision that has won the claim.
    async fn carry_out(&mut self, mut call: Call<'_, A>, won: Won, decision: &Decision) {
        self.progress.lease = Some(won.turn.lease());
        self.saved = won.index;
        *call.details() = Details::decided(&won.asked.request.id, decision);
        let _ = match decision.refusal {
            None => call.report(EventKind::Approved, |details| details),
            Some(Reason::UserDeclined) => call.report(EventKind::Declined, |details| details),
            Some(_) => Ok(()),
        };
        let ending = match &won.turn.slots[won.index].stage {
            Stage::Ended(ending) => {
                self.saved += 1;
                ending.clone()
            }
            _ => match call.readmit(&won.turn.arrival, &won.asked) {
                Ok(admitted) => call.perform(admitted).await.unasked(),
                Err(ending) => *ending,
            },
        };
        self.push(call.finish(ending));
    }

    /// Writes the new outcomes to the ledger, if the turn is in it.
    async fn save(&mut self) {
        let Some(lease) = self.progress.lease else { return };
        let (unsaved, keeper) = (self.unsaved(), &self.session.keeper);
        if unsaved.is_empty() {
            return;
        }
        // Also when halted: the cause may be the observer, or an outage that is over.
        if !self.save_failed
            && let Err(error) = keeper.update(|state| state.ledger.end(lease, &unsaved)).await
        {
            self.halted.get_or_insert_with(|| Ending::unsaved(error));
            self.save_failed = true;
        }
        if self.save_failed {
            keeper.update_soon(move |state| state.ledger.end(lease, &unsaved));
        }
        self.saved = self.outcomes.len();
    }

    fn unsaved(&self) -> Vec<(usize, Ending)> {
        let ended = self.outcomes[self.saved..].iter().map(Some);
        let known = (self.saved..).zip(ended.chain(self.batch.iter().map(Option::as_ref)));
        known.filter_map(|(index, outcome)| Some((index, outcome?.ending.clone()))).collect()
    }

    fn abandon(&self) {
        let Some(lease) = self.progress.lease else { return };
        let (unsaved, keeper) = (self.unsaved(), &self.session.keeper);
        keeper.update_soon(move |state| {
            state.ledger.end(lease, &unsaved);
            state.ledger.abandon(lease);
        });
        let closed = keeper.update_local(|state| state.ledger.sweep(clock::now()));
        self.session.report_closed(closed.unwrap_or_default());
    }
}

impl<A: Agent> Drop for Driver<'_, A> {
    fn drop(&mut self) {
        self.abandon();
    }
}
