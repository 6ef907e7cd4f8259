//! The stage that counts a call's step, and asks the state whether the call may go on.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::identity::Call;
use super::request::Refused;
use super::validate::Valid;
use crate::Reason;
use crate::declare::Run;
use crate::output::CallResult;
use crate::session::guard::Guard;
use crate::session::state::{Checkpoint, Lease, State, ToolState, TurnSnapshot};
use crate::session::tools::Tool;

/// What the calls of one turn share.
pub(crate) struct TurnContext {
    calls: usize,
    /// How many interrupts there had been when the turn began.
    pub interrupts: u64,
    /// Set when its first call is admitted.
    pub snapshot: Option<TurnSnapshot>,
    /// Set while the turn is in the ledger and ours to drive.
    pub lease: Option<Lease>,
    /// To be saved when the next call is admitted.
    pub checkpoint: Option<Box<Checkpoint>>,
    /// The checkpoint leaves the next call as not started, so the call must record its start itself.
    pub is_start_unrecorded: bool,
    /// The sources that this turn has recorded, so that their other calls need not.
    pub(super) exposed_to: Mutex<Vec<&'static str>>,
}

/// What the state needs to know about a call, and its answer.
#[derive(Clone)]
pub(super) struct StateQuery {
    index: usize,
    tool: Option<Tool>,
    is_valid: bool,
    is_decided: bool,
    /// Whether it has a forbidden field that counts towards a hand-off.
    spends_try: bool,
    /// A refusal until the state has answered.
    pub answer: Result<ToolState, Reason>,
}

impl TurnContext {
    #[inline]
    pub fn new(guard: &Guard, calls: usize) -> Self {
        let (interrupts, exposed_to) = (guard.state.interrupts().count(), Mutex::default());
        Self {
            calls,
            interrupts,
            snapshot: None,
            lease: None,
            checkpoint: None,
            is_start_unrecorded: false,
            exposed_to,
        }
    }
}

impl StateQuery {
    #[inline]
    pub fn new(call: &Call, input: &Result<Valid, Refused>) -> Self {
        let is_forbidden =
            matches!(input, Err(result) if result.reason == Some(Reason::ForbiddenField));
        Self {
            index: call.sent.index,
            tool: call.tool,
            is_valid: input.is_ok(),
            is_decided: call.decided.is_some(),
            spends_try: is_forbidden && call.guard.settings.hand_off,
            answer: Err(Reason::StoreUnavailable),
        }
    }

    #[inline(always)]
    fn judge(
        &self,
        state: &mut State,
        turn: &TurnSnapshot,
        is_held: bool,
    ) -> Result<ToolState, Reason> {
        let tool = match self.tool {
            _ if self.index >= turn.steps => return Err(Reason::StepLimit),
            Some(tool) => tool,
            // Validation has found that the tool is gone.
            None if self.is_decided => return Ok(ToolState::default()),
            None => return Err(Reason::UnknownTool),
        };
        state.offers(tool)?;
        if self.spends_try {
            state.forbidden_field(tool.name(), turn)?;
        }
        state.may_start(turn.number, self.index, tool.is_sink)?;
        if !is_held {
            return Err(Reason::ApprovalExpired);
        }
        // A decided call fitted the plan when it asked, also if the user has spoken since.
        let needs_plan =
            (tool.is_sink || tool.info.decl.authority.external_data) && !self.is_decided;
        if self.is_valid && needs_plan && state.plans.is_awaited() {
            return Err(Reason::PlanRequired);
        }
        Ok(state.of_tool(tool))
    }
}

/// Judges `calls` in one look at the state, which also records the turn's arrival or checkpoint.
#[inline]
pub(super) fn admit<'a>(
    guard: &'a Arc<Guard>,
    turn: &'a mut TurnContext,
    calls: &'a mut [StateQuery],
    patience: Duration,
) -> Run<'a, Result<(), Refused>> {
    if let Some(mut state) = guard.state.in_memory() {
        turn.snapshot = Some(judge(guard, &mut state, turn, calls));
        turn.checkpoint = None;
        return Run::Now(Ok(()));
    }
    Run::later(async move {
        let checkpoint = turn.checkpoint.take();
        let writes = turn.snapshot.is_none()
            || checkpoint.is_some()
            || calls.iter().any(|call| call.spends_try);
        let context = TurnContext { checkpoint, exposed_to: Mutex::default(), ..*turn };
        let (own, asking) = (Arc::clone(guard), calls.to_vec());
        let judged = guard.state.update_patiently(patience, writes, move |state| {
            let mut calls = asking.clone();
            (judge(&own, state, &context, &mut calls), calls)
        });
        let (snapshot, judged) = judged.await?;
        turn.snapshot = Some(snapshot);
        calls.clone_from_slice(&judged);
        Ok(())
    })
}

#[inline(always)]
fn judge(
    guard: &Guard,
    state: &mut State,
    turn: &TurnContext,
    calls: &mut [StateQuery],
) -> TurnSnapshot {
    let snapshot = turn.snapshot.unwrap_or_else(|| {
        guard.origin.source().into_iter().for_each(|source| state.expose(source));
        state.arrive(guard.nonce, turn.calls, guard.settings.max_steps)
    });
    turn.checkpoint.iter().for_each(|checkpoint| state.ledger.advance(checkpoint));
    let is_held = turn.lease.is_none_or(|lease| state.ledger.is_held(lease));
    for call in calls {
        call.answer = call.judge(state, &snapshot, is_held);
    }
    snapshot
}

/// The result of a call that the state has refused.
pub(super) fn refused(call: &Call, reason: Reason) -> CallResult {
    if reason != Reason::UnknownTool {
        return CallResult::of(reason);
    }
    // Another replica may have taken away the very tool that this session still lists.
    let refused = call.tool.map(|tool| tool.name());
    let names = call.guard.tools().into_iter().map(|tool| tool.name());
    CallResult::unknown_tool(&names.filter(|name| Some(*name) != refused).collect::<Vec<_>>())
}
