//! The stage that records a call's start, in the state and for the observer.

use super::admit::Scope;
use super::call::{Approval, Attempt, Call, Stage, Stop};
use super::decide::Route;
use super::validate::Valid;
use crate::Reason;
use crate::session::audit::{Details, EventKind};
use crate::session::output::CallResult;
use crate::session::rules::Arguments;
use crate::session::state::{Admission, Denied, ModelPlan, PermitClaim, Start};
use crate::sys::{clock, lock};

impl<'a> Call<'a> {
    pub(super) async fn record_start(
        &mut self,
        scope: &Scope,
        route: Route,
        admission: &Admission,
        input: &mut Valid<'a>,
        attempt: &mut Attempt,
    ) -> Stage<()> {
        self.may_start(scope, attempt)?;
        if let Some(start) = self.start(Some(scope), route, admission, input)? {
            Box::pin(self.save_start(scope, *start, route, input, attempt)).await?;
            self.may_start(scope, attempt)?;
        }
        let with_values = self.guard.settings.observe_values;
        let arguments = if with_values { Some(input.arguments()?.json) } else { None };
        let reported = self.report(EventKind::Started, |details| Details {
            arguments: arguments.as_deref().cloned(),
            original_arguments: input.original.as_deref().filter(|_| with_values).cloned(),
            ..details
        });
        reported.map_err(|fault| {
            CallResult::of(Reason::StoreUnavailable).because(format_args!("the observer {fault}"))
        })?;
        self.is_running = true;
        Ok(())
    }

    /// What must change in the state before the call runs. For most calls, nothing does.
    #[inline]
    pub(super) fn start(
        &self,
        scope: Option<&Scope>,
        route: Route,
        admission: &Admission,
        input: &mut Valid<'a>,
    ) -> Stage<Option<Box<Start>>> {
        let (tool, is_tentative) = (input.tool.info.name(), matches!(route, Route::Tries(_)));
        let is_new = |scope: &Scope| !lock(&scope.exposed_to).contains(&tool);
        let source = (admission.is_new_source && scope.is_some_and(is_new)).then_some(tool);
        // The admission has recorded the start of a read, and the claim that of an approved call.
        let is_held =
            !input.tool.facts().only_reads() && !matches!(self.approval, Approval::Claimed(_));
        let lease = scope.and_then(|scope| scope.lease).filter(|_| is_held);
        if source.is_none() && lease.is_none() && admission.plans.is_none() && !is_tentative {
            return Ok(None);
        }

        let mut start =
            Start { source, held: lease.map(|lease| (lease, self.sent.index)), ..Start::default() };
        if let Some(plan) = &input.plan {
            start.plan = Some((ModelPlan::clone(plan), !is_tentative));
            return Ok(Some(start.into()));
        }
        if let Some(plans) = &admission.plans {
            let arguments = input.arguments()?;
            start.step = match input.original.clone() {
                // An edit need not fit the plan, but the model's call has had its use.
                Some(json) => Some(Arguments { json, ..arguments })
                    .filter(|sent| plans.after(tool, sent).is_ok()),
                None => Some(arguments),
            }
            .map(|arguments| (tool, arguments));
        }
        if is_tentative {
            let (arguments, declined_as) = (input.arguments()?, input.digests()?);
            let (declaration, now) = (input.declaration()?, clock::now());
            start.permit = Some(PermitClaim {
                tool,
                declaration,
                agent: input.tool.agent_type(),
                arguments,
                preview: None,
                declined_as,
                now,
            });
        }
        Ok(Some(start.into()))
    }

    /// Records that the model is about to read a source's error, and gives the call's result.
    pub(super) async fn expose(&self, result: CallResult) -> CallResult {
        let Some(source) = self.tool.map(|tool| tool.info.name()) else { return result };
        let saved = self.guard.keeper.update(move |state| state.expose(source)).await;
        saved.map_or_else(|unsaved| CallResult::unsaved(&unsaved.error), |()| result)
    }

    #[inline]
    fn may_start(&self, scope: &Scope, attempt: &mut Attempt) -> Stage<()> {
        if self.guard.interrupts.since(scope.epoch) {
            return Err(CallResult::of(Reason::Interrupted).into());
        }
        Ok(attempt
            .deadline
            .check()
            .map_err(|fault| CallResult::fault("the call", &fault, false))?)
    }

    async fn save_start(
        &mut self,
        scope: &Scope,
        start: Start,
        route: Route,
        input: &mut Valid<'a>,
        attempt: &mut Attempt,
    ) -> Stage<()> {
        let source = start.source;
        let saved = self.guard.keeper.update(move |state| state.start(&start)).await;
        let permit = match (saved.map_err(|unsaved| CallResult::unsaved(&unsaved.error))?, route) {
            (Ok(permit), _) => permit,
            (Err(Denied::Refused(result)), _) => return Err(result.into()),
            (Err(Denied::NeedsHuman), Route::Tries(why) | Route::Asks(why)) => {
                return Err(Stop::Asks(self.draft(why, input, attempt).await?));
            }
            (Err(Denied::NeedsHuman), Route::Runs) => {
                unreachable!("only a call that tries is sent to a human")
            }
        };
        lock(&scope.exposed_to).extend(source);
        if let Some(permit) = permit {
            (self.details().permit_id, self.details().by) = (Some(permit.id), Some(permit.by));
            let _ = self.report(EventKind::Approved, |details| details);
        }
        if let Some(plan) = &input.plan {
            let plan = match &**plan {
                ModelPlan::Steps(steps) => Some(self.guard.describe_plan(steps)),
                ModelPlan::Undeclared | ModelPlan::Unrestricted => None,
            };
            let _ = self.report(EventKind::Planned, |details| Details { plan, ..details });
        }
        Ok(())
    }
}
