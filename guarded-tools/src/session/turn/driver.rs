//! Drives a turn's calls in order: a sink runs alone, and neighbours that only read run together.

use std::collections::BTreeMap;
use std::mem;

use super::claim::{Won, refusal};
use crate::Reason;
use crate::session::guard::Guard;
use crate::session::output::{CallResult, Outcome, ToolCall, Turn};
use crate::session::pipeline::{Call, Draft, MAX_CONCURRENT, Scope, Sent, Step};
use crate::session::state::{Decided, Slot, Stage};
use crate::sys::{clock, join_into};

/// A call as the model sent it, without arguments that are too large or no longer needed.
pub(super) struct OwnedCall {
    id: String,
    tool: String,
    caller: Option<Box<str>>,
    arguments: Option<String>,
}

pub(super) struct Driver<'a> {
    pub guard: &'a Guard,
    pub calls: &'a [OwnedCall],
    pub scope: Scope,
    /// Of the first calls. `None` stands for a read that is still running.
    pub outcomes: Vec<Option<Outcome>>,
    /// How many of `outcomes` the ledger has, while the turn has a lease.
    pub saved: usize,
    /// By position, the later calls that were settled together with an earlier one.
    pub decided: BTreeMap<usize, Decided>,
}

/// How a turn goes on after a call.
pub(super) enum Flow<'a> {
    Next,
    /// The call has a question for a human.
    Ask(Box<Call<'a>>, Box<Draft>),
    /// Every further call ends with this result.
    Halt(CallResult),
    /// The turn is no longer ours to drive, and this is how it stands.
    Leave(Turn),
}

impl OwnedCall {
    pub fn new(ToolCall { id, name, arguments, caller, .. }: ToolCall, max_bytes: usize) -> Self {
        Self {
            id,
            tool: name,
            caller,
            arguments: (arguments.len() <= max_bytes).then_some(arguments),
        }
    }

    pub fn recorded(slot: &Slot) -> Self {
        let arguments = match &slot.stage {
            Stage::Held { arguments, .. } => arguments.clone(),
            _ => None,
        };
        Self {
            id: slot.call_id.clone(),
            tool: slot.tool.clone(),
            caller: slot.caller.clone(),
            arguments,
        }
    }

    pub fn sent(&self, index: usize) -> Sent<'_> {
        let (caller, arguments) = (self.caller.as_deref(), self.arguments.as_deref());
        Sent { index, id: &self.id, tool: &self.tool, caller, arguments }
    }
}

impl<'a> Driver<'a> {
    pub fn new(guard: &'a Guard, calls: &'a [OwnedCall], scope: Scope) -> Self {
        let outcomes = Vec::with_capacity(calls.len());
        Self { guard, calls, scope, outcomes, saved: 0, decided: BTreeMap::new() }
    }

    /// Runs calls until the turn has ended, has a question, or is someone else's.
    pub async fn advance(&mut self, mut flow: Flow<'a>) -> Flow<'a> {
        loop {
            match flow {
                Flow::Next => {}
                Flow::Halt(result) => self.end_rest(&result),
                Flow::Ask(..) | Flow::Leave(_) => return flow,
            }
            if let Err(unsaved) = self.save().await {
                // The turn waits for the store no more. Its ends go with the session's next change.
                self.end_rest(&unsaved);
                self.abandon();
            }
            let next = self.outcomes.len();
            flow = if next == self.calls.len() {
                Flow::Leave(self.take_turn())
            } else if self.guard.interrupts.since(self.scope.epoch) {
                Flow::Halt(CallResult::of(Reason::Interrupted))
            } else if self.runs_alone(next) {
                self.run_alone().await
            } else {
                self.run_reads().await
            };
        }
    }

    pub fn next_call(&self) -> Call<'a> {
        self.call(self.outcomes.len())
    }

    /// Acts on the decision that has won the claim.
    pub async fn carry_out(&mut self, mut call: Call<'a>, won: Won) -> Flow<'a> {
        self.scope.lease = Some(won.turn.lease());
        self.saved = won.index() + usize::from(won.admission.is_err());
        let held =
            won.turn.slots.into_iter().enumerate().filter_map(|(index, slot)| match slot.stage {
                Stage::Held { decided, .. } => Some((index, *decided?)),
                _ => None,
            });
        self.decided = held.collect();

        call.report_decision(&won.decided);
        let stop = won.decided.answer.stop;
        let step = match won.admission {
            Ok(admission) => call.resume(&self.scope, won.decided, admission).await,
            Err(result) => Step::Ended(result),
        };
        self.after(call, step, stop)
    }

    pub fn end(&mut self, mut call: Call<'_>, result: CallResult) -> Flow<'a> {
        let flow = halting(&result).map_or(Flow::Next, Flow::Halt);
        self.outcomes.push(Some(call.finish(result)));
        flow
    }

    /// Gives up the turn, with the outcomes that it has.
    pub fn take_turn(&mut self) -> Turn {
        self.scope.lease = None;
        Turn::new(mem::take(&mut self.outcomes).into_iter().flatten().collect())
    }

    /// A call past the step limit is only refused, so it needs no place of its own in the order.
    pub fn runs_alone(&self, index: usize) -> bool {
        let found = self.guard.look_up(&self.calls[index].tool);
        self.decided.contains_key(&index)
            || self.scope.snapshot.is_none_or(|turn| turn.within_steps(index))
                && found.is_some_and(|tool| !tool.facts().only_reads())
    }

    fn call(&self, index: usize) -> Call<'a> {
        Call::new(self.guard, self.calls[index].sent(index), self.scope.snapshot)
    }

    async fn run_alone(&mut self) -> Flow<'a> {
        let mut call = self.next_call();
        let decided = self.decided.remove(&self.outcomes.len());
        let stop = decided.as_ref().is_some_and(|decided| decided.answer.stop);
        if let Some(decided) = decided {
            if let Some(result) = refusal(&decided.answer) {
                call.report_decision(&decided);
                return self.after(call, Step::Ended(result), stop);
            }
            call.approve_ahead(decided);
        }
        let step = call.run(&mut self.scope).await;
        self.after(call, step, stop)
    }

    fn after(&mut self, call: Call<'a>, step: Step, stop: bool) -> Flow<'a> {
        match step {
            Step::Asks(draft) => Flow::Ask(Box::new(call), draft),
            Step::Ended(result) => match self.end(call, result) {
                Flow::Next if stop => Flow::Halt(CallResult::of(Reason::Interrupted)),
                flow => flow,
            },
        }
    }

    /// All the reads up to the next sink share one admission, and one save of their ends.
    async fn run_reads(&mut self) -> Flow<'a> {
        let reads =
            (self.outcomes.len()..self.calls.len()).take_while(|&index| !self.runs_alone(index));
        let mut calls: Vec<_> = reads.map(|index| self.call(index)).collect();
        let admitted = Call::admit_all(&mut calls, &mut self.scope).await;
        let mut waiting = calls.into_iter().zip(admitted);
        while waiting.len() > 0 {
            let (scope, first) = (&self.scope, self.outcomes.len());
            let batch =
                waiting.by_ref().take(MAX_CONCURRENT).map(|(mut call, admitted)| async move {
                    match call.complete(scope, admitted).await {
                        Step::Ended(result) => call.finish(result),
                        Step::Asks(_) => unreachable!("only a call that runs alone asks"),
                    }
                });
            join_into(batch.collect(), &mut self.outcomes).await;
            let halt = self.outcomes[first..]
                .iter()
                .flatten()
                .find_map(|outcome| halting(&outcome.result));
            if let Some(result) = halt {
                self.outcomes
                    .extend(waiting.map(|(mut call, _)| Some(call.finish(result.clone()))));
                return Flow::Halt(result);
            }
        }
        Flow::Next
    }

    fn end_rest(&mut self, result: &CallResult) {
        for index in self.outcomes.len()..self.calls.len() {
            self.outcomes.push(Some(self.call(index).finish(result.clone())));
        }
    }

    /// Writes the new outcomes to the ledger, if the turn is in it.
    async fn save(&mut self) -> Result<(), CallResult> {
        let Some(lease) = self.scope.lease else { return Ok(()) };
        let results = self.unsaved();
        if !results.is_empty() {
            let saved = self.guard.keeper.update(move |state| state.ledger.end(lease, &results));
            saved.await.map_err(|unsaved| CallResult::unsaved(&unsaved.error))?;
            self.saved = self.outcomes.len();
        }
        Ok(())
    }

    fn unsaved(&self) -> Vec<(usize, CallResult)> {
        let outcomes = self.outcomes.iter().enumerate().skip(self.saved);
        outcomes
            .filter_map(|(index, outcome)| Some((index, outcome.as_ref()?.result.clone())))
            .collect()
    }

    /// Gives up the lease without waiting for the store. The calls that have not started never will.
    pub fn abandon(&mut self) {
        let Some(lease) = self.scope.lease.take() else { return };
        let (results, keeper) = (self.unsaved(), &self.guard.keeper);
        keeper.update_soon(move |state| {
            state.ledger.end(lease, &results);
            state.ledger.abandon(lease);
        });
        let closed = keeper.update_local(|state| state.ledger.sweep(clock::now()));
        self.guard.report_closed(&closed.unwrap_or_default());
    }
}

impl Drop for Driver<'_> {
    fn drop(&mut self) {
        self.abandon();
    }
}

/// Once something could not be recorded, the rest of the turn ends the same way.
fn halting(result: &CallResult) -> Option<CallResult> {
    (result.reason == Some(Reason::StoreUnavailable)).then(|| result.clone())
}
