//! Order and concurrency within a turn, and its waits for a human.

mod approver;
mod ask;
mod claim;
mod driver;

use self::claim::Settlement;
use self::driver::{Driver, Flow, OwnedCall};
use super::approval::{Decision, Verdict};
use super::guard::Guard;
use super::output::{Origin, Outcome, ToolCall, Turn};
use super::pipeline::{Call, Scope, Sent, Step};
use super::state::{Claim, Closed, State};
use crate::sys::clock;
use crate::{Error, ErrorKind};

impl Guard {
    /// A turn of one call, which needs no driver unless it asks.
    pub async fn call(&self, tool: &str, arguments: &str) -> Outcome {
        let mut scope = Scope::new(1, self.interrupts.epoch());
        let sent = Sent { tool, arguments: Some(arguments), ..Sent::default() };
        let mut call = Call::new(self, sent, None);
        let draft = match call.run(&mut scope).await {
            Step::Ended(result) => return call.finish(result),
            Step::Asks(draft) => draft,
        };
        let asking = async {
            let calls = [OwnedCall::new(ToolCall::new("", tool, ""), 0)];
            Driver::new(self, &calls, scope).drive(Flow::Ask(Box::new(call), draft)).await
        };
        Box::pin(asking).await.outcomes.swap_remove(0)
    }

    /// `reply_source` names what has put external data into the model's reply itself.
    pub(super) fn call_all(
        &self,
        reply_source: Option<&'static str>,
        calls: impl IntoIterator<Item = impl Into<ToolCall>>,
    ) -> impl Future<Output = Turn> + Send {
        let limit = self.settings.max_input_bytes;
        let calls: Vec<ToolCall> = calls.into_iter().map(Into::into).collect();
        let reply_source = reply_source.or_else(|| calls.iter().find_map(|call| call.source));
        let calls: Vec<_> = calls.into_iter().map(|call| OwnedCall::new(call, limit)).collect();
        let scope = Scope::new(calls.len(), self.interrupts.epoch());
        async move {
            // This goes with the turn's arrival. If it never arrives, it goes with the next change.
            if let Some(source) = reply_source {
                self.keeper.update_soon(move |state| state.expose(source));
            }
            let mut driver = Driver::new(self, &calls, scope);
            let mut turn = driver.drive(Flow::Next).await;
            let is_unsaved = reply_source.is_some() && driver.scope.snapshot.is_none();
            if is_unsaved && self.keeper.update(|_| ()).await.is_err() {
                turn.origin = Origin::Unrecorded;
            }
            turn
        }
    }

    pub async fn resolve(&self, id: &str, decision: Decision) -> Result<Turn, Error> {
        let epoch = self.interrupts.epoch();
        if decision.answer.verdict == Verdict::Defer {
            let message = "`defer` is for an approver: this request is waiting already";
            return Err(Error::new(ErrorKind::InvalidDecision, message));
        }
        let won = match self.settle(id, decision).await? {
            Claim::Won(won) => won,
            Claim::Lost(turn) => return Ok(Turn { origin: Origin::Replay, ..turn }),
            Claim::Unknown => {
                let message =
                    "this session has no such approval request, or no longer remembers it";
                return Err(Error::new(ErrorKind::UnknownApproval, message));
            }
        };
        let calls: Vec<_> = won.turn.slots.iter().map(OwnedCall::recorded).collect();
        let mut driver = Driver::new(self, &calls, Scope::new(calls.len(), epoch));
        driver.scope.snapshot = Some(won.turn.snapshot);
        let earlier = won.turn.view().outcomes.into_iter().take(won.index());
        driver.outcomes.extend(earlier.map(Some));
        let call = driver.next_call();
        let flow = driver.carry_out(call, *won).await;
        Ok(driver.drive(flow).await)
    }

    pub(super) async fn interrupt(&self) -> Result<Vec<Turn>, Error> {
        let running = self.interrupts.raise();
        // A request that has just expired is among them, since its turn lacks its results too.
        let close = |state: &mut State| {
            let mut closed = state.ledger.sweep(clock::now());
            closed.extend(state.ledger.interrupt());
            closed
        };
        let mut closed = self.keeper.update(close).await?;
        self.report_closed(&closed);
        closed.retain(|Closed { request, .. }| {
            request.as_ref().is_some_and(|request| !running.iter().any(|id| id == request.id()))
        });
        closed.sort_by_key(|closed| closed.turn.snapshot.number);
        Ok(closed.iter().map(|closed| closed.turn.view()).collect())
    }

    /// Checks a decision against its request, and claims the request with it.
    async fn settle(&self, id: &str, decision: Decision) -> Result<Claim<Box<claim::Won>>, Error> {
        let settlement = match Settlement::plain(decision) {
            Ok(settlement) => settlement,
            Err(decision) => {
                let id = id.to_owned();
                let find = move |state: &mut State| match state.ledger.asked(&id) {
                    Some((request, turn)) => Ok((request.clone(), turn)),
                    None => Err(state.ledger.recall(&id)),
                };
                match self.with_ledger(find).await? {
                    Ok((request, turn)) => {
                        Settlement::check(self, &request, turn, *decision).await?
                    }
                    Err(too_late) => return Ok(too_late),
                }
            }
        };
        settlement.claim(self, id).await?
    }
}
