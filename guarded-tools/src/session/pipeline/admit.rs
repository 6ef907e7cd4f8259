//! The one change of the state that lets calls in.

use std::sync::Mutex;
use std::time::Duration;

use super::call::{Call, Stage, Stop};
use super::validate::Valid;
use crate::session::guard::{Guard, busy_until};
use crate::session::interrupts::Epoch;
use crate::session::output::CallResult;
use crate::session::state::{Admission, Lease, State, ToolFacts, TurnSnapshot};
use crate::{Reason, ToolInfo};

/// What the calls of one turn share.
pub(crate) struct Scope {
    calls: usize,
    pub epoch: Epoch,
    /// Set by the first admission.
    pub snapshot: Option<TurnSnapshot>,
    /// Set while the turn is in the ledger and ours to drive.
    pub lease: Option<Lease>,
    /// The sources that this turn has recorded, so that their other calls need not.
    pub(super) exposed_to: Mutex<Vec<&'static str>>,
}

/// A call that has been validated and admitted, or the reason why not.
pub(crate) struct Admitted<'a>(pub(super) Stage<(Box<Valid<'a>>, Admission)>);

/// What the state needs to know about a call.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    index: usize,
    tool: Option<ToolFacts>,
    /// Why its input is refused, if it is.
    refusal: Option<Reason>,
}

/// What the state needs to know about the call's turn.
pub(super) struct Gate {
    turn: TurnSnapshot,
    /// With the time until which it is renewed.
    lease: Option<(Lease, u64)>,
    hand_off: bool,
}

impl Scope {
    #[inline]
    pub fn new(calls: usize, epoch: Epoch) -> Self {
        Self { calls, epoch, snapshot: None, lease: None, exposed_to: Mutex::default() }
    }

    /// Counts the turn's steps if it has just arrived, and lets `judge` decide on some of its calls.
    /// `work` is the longest that those can take.
    pub(super) async fn admit<T: Send + 'static>(
        &mut self,
        guard: &Guard,
        work: Duration,
        judge: impl Fn(&mut State, &Gate) -> T + Send + 'static,
    ) -> Result<T, Box<CallResult>> {
        let Self { calls, snapshot, .. } = *self;
        let (nonce, max_steps, hand_off) =
            (guard.nonce, guard.settings.max_steps, guard.settings.hand_off);
        let lease = self.lease.map(|lease| (lease, busy_until(work)));
        let change = move |state: &mut State| {
            let turn = snapshot.unwrap_or_else(|| state.arrive(nonce, calls, max_steps));
            (judge(state, &Gate { turn, lease, hand_off }), turn)
        };
        let saved = guard.keeper.update(change).await;
        let (verdicts, turn) = saved.map_err(|unsaved| CallResult::unsaved(&unsaved.error))?;
        self.snapshot = Some(turn);
        Ok(verdicts)
    }
}

impl Ticket {
    #[inline]
    pub fn new(call: &Call, input: &Stage<Box<Valid>>) -> Self {
        let refusal = match input {
            Err(Stop::Ends(result)) => result.reason,
            _ => None,
        };
        Self { index: call.sent.index, tool: call.tool.map(|tool| tool.facts()), refusal }
    }

    #[inline]
    pub fn judge(&self, state: &mut State, gate: &Gate) -> Result<Admission, Reason> {
        if !gate.turn.within_steps(self.index) {
            return Err(Reason::StepLimit);
        }
        let tool = self.tool.ok_or(Reason::UnknownTool)?;
        tool.is_open(state)?;
        if self.refusal == Some(Reason::ForbiddenField) && gate.hand_off {
            state.forbidden_field(tool.name, &gate.turn)?;
        }
        if let Some((lease, busy_until)) = gate.lease {
            state.ledger.hold(lease, self.index, busy_until)?;
        }
        if self.refusal.is_some() {
            return Ok(Admission::default());
        }
        let admission = tool.admit(state)?;
        if let Some((lease, _)) = gate.lease.filter(|_| tool.only_reads()) {
            state.ledger.start(lease, self.index)?;
        }
        Ok(admission)
    }
}

impl<'a> Call<'a> {
    /// Puts the two verdicts on a call together. The state's comes first.
    #[inline]
    pub(super) fn admitted(
        &mut self,
        scope: &Scope,
        input: Stage<Box<Valid<'a>>>,
        verdict: Result<Result<Admission, Reason>, Box<CallResult>>,
    ) -> Admitted<'a> {
        self.turn = scope.snapshot;
        let admission = verdict.map_err(Stop::Ends).and_then(|verdict| {
            verdict.map_err(|reason| match reason {
                Reason::UnknownTool => self.unknown_tool().into(),
                _ => CallResult::of(reason).into(),
            })
        });
        let admitted = admission.and_then(|admission| Ok((input?, admission)));
        let is_read = |(input, _): &(Box<Valid>, _)| input.tool.facts().only_reads();
        self.is_running = scope.lease.is_some() && admitted.as_ref().is_ok_and(is_read);
        Admitted(admitted)
    }

    fn unknown_tool(&self) -> CallResult {
        // Another replica may have taken away the very tool that this session still lists.
        let refused = self.tool.map(|tool| tool.info.name());
        let tools = self.guard.tools();
        let names: Vec<_> =
            tools.iter().map(ToolInfo::name).filter(|name| Some(*name) != refused).collect();
        CallResult::unknown_tool(&names)
    }
}
