//! Checks a human's decision, and claims its request in one change of the state.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::digest::Digest;
use crate::session::approval::{Answer, ApprovalRequest, Decision, Given, PermitInfo, Verdict};
use crate::session::audit::EventKind;
use crate::session::grants::invalid_permit;
use crate::session::guard::{Catalogue, Guard, busy_until};
use crate::session::output::CallResult;
use crate::session::persist::Unsaved;
use crate::session::pipeline::{Call, Sent};
use crate::session::state::{Admission, Claim, Decided, Stage, State, TurnRecord, TurnSnapshot};
use crate::sys::clock;
use crate::{Error, ErrorKind, Reason};

/// A decision that can be carried out.
pub(super) struct Settlement {
    answer: Answer,
    later: Vec<Decided>,
    permits: Vec<PermitInfo>,
}

/// The first decision on a request, with the turn that its caller now drives.
pub(super) struct Won {
    pub turn: TurnRecord,
    pub decided: Decided,
    /// The claim has recorded the call's start, or else its end with this result.
    pub admission: Result<Admission, CallResult>,
}

impl Won {
    pub fn index(&self) -> usize {
        self.decided.request.0.binding.index
    }
}

impl Settlement {
    /// Gives the decision back if it has parts that must be [checked](Self::check).
    pub fn plain(decision: Decision) -> Result<Self, Box<Decision>> {
        let is_edit = matches!(decision.answer.verdict, Verdict::Edit(_));
        if is_edit || !decision.permits.is_empty() || !decision.also.is_empty() {
            return Err(Box::new(decision));
        }
        Ok(Self { answer: decision.answer, later: Vec::new(), permits: Vec::new() })
    }

    pub async fn check(
        guard: &Guard,
        request: &ApprovalRequest,
        turn: TurnSnapshot,
        decision: Decision,
    ) -> Result<Self, Error> {
        let mut given = Given::new(&decision);
        check_one(guard, request, turn, &decision, &mut given).await?;
        let (mut later, mut seen) = (Vec::new(), BTreeSet::new());
        for (id, also) in &decision.also {
            let following = request.following().iter().find(|following| following.id() == id);
            let following = following
                .ok_or_else(|| invalid("an id in `also` is none of the request's `following`"))?;
            if !seen.insert(id) {
                return Err(invalid("`also` has the same id twice"));
            } else if !also.also.is_empty() {
                return Err(invalid("a decision in `also` cannot have an `also` of its own"));
            }
            check_one(guard, following, turn, also, &mut given).await?;
            let by = also.answer.by.clone().or_else(|| decision.answer.by.clone());
            later.push(Decided {
                request: following.clone(),
                answer: Answer { by, ..also.answer.clone() },
            });
        }
        let permits = given.permits().map_err(invalid)?;
        Ok(Self { answer: decision.answer, later, permits })
    }

    /// The inner error is for permits that have no room. The request then still waits.
    pub async fn claim(
        self,
        guard: &Guard,
        id: &str,
    ) -> Result<Result<Claim<Box<Won>>, Error>, Unsaved> {
        let (settlement, id) = (Arc::new(self), id.to_owned());
        let (this, catalogue) = (Arc::clone(&settlement), guard.catalogue());
        let remember_declines = guard.settings.remember_declines;
        let claim = guard
            .with_ledger(move |state| this.apply(state, &id, &catalogue, remember_declines))
            .await?;
        if let Ok(Claim::Won(_)) = claim {
            settlement
                .permits
                .iter()
                .for_each(|permit| guard.report_permit(EventKind::Permitted, permit));
        }
        Ok(claim.map_err(invalid_permit))
    }

    fn apply(
        &self,
        state: &mut State,
        id: &str,
        catalogue: &Catalogue,
        remember_declines: bool,
    ) -> Result<Claim<Box<Won>>, String> {
        let Some((request, _)) = state.ledger.asked(id) else { return Ok(state.ledger.recall(id)) };
        let decided = Decided { request: request.clone(), answer: self.answer.clone() };
        state.permits.add(&self.permits, clock::now())?;
        for Decided { request, answer } in self.later.iter().chain([&decided]) {
            if answer.verdict == Verdict::Decline && remember_declines {
                state.decline(request.0.binding.call);
                state.decline(Digest::of_call(request.tool(), request.arguments()));
            }
        }
        let (tool, timeout) = catalogue(decided.request.tool());
        let admission = match refusal(&self.answer) {
            Some(result) => Err(result),
            // A tool that is gone fails when the call is validated again.
            None => tool.map_or(Ok(Admission::default()), |tool| {
                tool.readmit(state).map_err(CallResult::of)
            }),
        };
        let stage = admission
            .as_ref()
            .map_or_else(|result| Stage::Ended(result.clone()), |_| Stage::Running);
        let turn = state.ledger.claim(id, stage, &self.later, busy_until(timeout));
        Ok(turn
            .map_or(Claim::Unknown, |turn| Claim::Won(Box::new(Won { turn, decided, admission }))))
    }
}

/// How a call ends with this answer, unless it is a yes.
pub(super) fn refusal(answer: &Answer) -> Option<CallResult> {
    let reason = match answer.verdict {
        Verdict::Approve | Verdict::Edit(_) => return None,
        Verdict::Decline => Reason::UserDeclined,
        Verdict::Unavailable | Verdict::Defer => Reason::ApprovalUnavailable,
        Verdict::Interrupt => Reason::Interrupted,
    };
    let result = CallResult::saying(reason, answer.message.as_deref());
    Some(CallResult { error: answer.error.as_deref().map(Into::into), ..result })
}

/// Checks what a decision says of its own call, and adds its permits and its edit to `given`.
async fn check_one(
    guard: &Guard,
    request: &ApprovalRequest,
    turn: TurnSnapshot,
    decision: &Decision,
    given: &mut Given,
) -> Result<(), Error> {
    let Decision { answer, permits, .. } = decision;
    if answer.verdict == Verdict::Defer {
        return Err(invalid("`defer` stands alone, with no `also` or `permit`"));
    } else if !answer.verdict.is_yes() && !permits.is_empty() {
        return Err(invalid("only an approval or an edit can give a permit"));
    }
    given.grant(decision, |permit| guard.check_permit(permit))?;
    let Verdict::Edit(arguments) = &answer.verdict else { return Ok(()) };

    let sent = Sent { index: request.0.binding.index, tool: request.tool(), ..Sent::default() };
    let edited = Call::trial(guard, sent, turn).try_edit(arguments).await;
    let id = request.id();
    let edited =
        edited.map_err(|why| invalid(&format!("the edit of request {id} is refused: {why}")))?;
    given.edit(request, edited);
    Ok(())
}

fn invalid(why: &str) -> Error {
    Error::new(ErrorKind::InvalidDecision, format!("the decision cannot be carried out: {why}"))
}
