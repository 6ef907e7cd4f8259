//! The stage that counts a call's step, and asks the state whether the call may go on.

use std::sync::Mutex;

use super::identity::Call;
use super::request::Refused;
use super::validate::Valid;
use crate::Reason;
use crate::declare::Run;
use crate::session::guard::Guard;
use crate::session::output::CallResult;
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
    /// The sources that this turn has recorded, so that their other calls need not.
    pub(super) exposed_to: Mutex<Vec<&'static str>>,
}

/// What the state needs to know about a call.
#[derive(Clone, Copy)]
pub(super) struct CallFacts {
    index: usize,
    tool: Option<Tool>,
    is_valid: bool,
    is_decided: bool,
    /// Whether it has a forbidden field that counts towards a hand-off.
    spends_try: bool,
}

/// The answer of the state to one call.
pub(super) type Admit = Result<ToolState, Reason>;

pub(super) type Judge<'a> = dyn FnMut(&CallFacts) -> Admit + 'a;

impl TurnContext {
    #[inline]
    pub fn new(guard: &Guard, calls: usize) -> Self {
        let (interrupts, exposed_to) = (guard.state.interrupts().count(), Mutex::default());
        Self { calls, interrupts, snapshot: None, lease: None, checkpoint: None, exposed_to }
    }
}

impl CallFacts {
    #[inline]
    pub fn of(call: &Call, input: &Result<Valid, Refused>) -> Self {
        let is_forbidden =
            matches!(input, Err(result) if result.reason == Some(Reason::ForbiddenField));
        Self {
            index: call.sent.index,
            tool: call.tool,
            is_valid: input.is_ok(),
            is_decided: call.decided.is_some(),
            spends_try: is_forbidden && call.guard.settings.hand_off,
        }
    }

    #[inline]
    fn judge(&self, state: &mut State, turn: &TurnSnapshot, is_held: bool) -> Admit {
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
pub(super) fn admit<'a, Calls, Answers>(
    guard: &'a Guard,
    turn: &'a mut TurnContext,
    calls: Calls,
    collect: impl Fn(&Calls, &mut Judge) -> Answers + Send + 'static,
) -> Run<'a, Result<Answers, Refused>>
where
    Calls: AsRef<[CallFacts]> + Send + 'static,
    Answers: Send + 'static,
{
    let (nonce, max_steps, source) = (guard.nonce, guard.settings.max_steps, guard.origin.source());
    let (steps, checkpoint) = (turn.calls, turn.checkpoint.take());
    let writes = turn.snapshot.is_none()
        || checkpoint.is_some()
        || calls.as_ref().iter().any(|call| call.spends_try);
    let judge = move |state: &mut State, turn: &mut Option<_>, lease: &Option<Lease>| {
        let turn = turn.get_or_insert_with(|| {
            source.into_iter().for_each(|source| state.expose(source));
            state.arrive(nonce, steps, max_steps)
        });
        checkpoint.iter().for_each(|checkpoint| state.ledger.advance(checkpoint));
        let is_held = lease.is_none_or(|lease| state.ledger.is_held(lease));
        collect(&calls, &mut |call| call.judge(state, turn, is_held))
    };
    if let Some(mut state) = guard.state.in_memory() {
        return Run::Now(Ok(judge(&mut state, &mut turn.snapshot, &turn.lease)));
    }
    Run::later(async move {
        let TurnContext { snapshot, lease, .. } = *turn;
        let judged = guard.state.update_if(writes, move |state| {
            let mut snapshot = snapshot;
            (judge(state, &mut snapshot, &lease), snapshot)
        });
        let (answers, snapshot) =
            judged.await.map_err(|unsaved| CallResult::unsaved(&unsaved.error))?;
        turn.snapshot = snapshot;
        Ok(answers)
    })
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
