//! One call's way through the guard, for `call`, `call_all`, `resolve` and MCP alike.
//!
//! ```text
//! look up → validate → decide → authorize → ask → record the start → run → render → record the end
//! ```
//!
//! [`Call::new`] looks the tool up. Between validating and deciding, a call is admitted: its step is
//! counted and it learns what it needs of the state, in one change for all the neighbours that only
//! read. [`Call::proceed`] lists the stages from there, and [`Call::finish`] records the end.
//!
//! An `async fn` is compiled in the crate that awaits it, so what every call passes is `#[inline]`.

mod admit;
mod call;
mod decide;
mod draft;
mod hooks;
mod start;
mod validate;

use self::admit::Ticket;
pub(crate) use self::admit::{Admitted, Scope};
use self::call::{Attempt, Stage, Stop};
pub(crate) use self::call::{Call, Sent};
use self::decide::Route;
pub(crate) use self::draft::Draft;
use self::validate::Valid;
use super::contain::Deadline;
use super::output::CallResult;
use super::rules::{Arguments, Why};
use super::state::{Admission, Decided, Denied, State};
use crate::Reason;

/// How many neighbours that only read run at once.
pub(super) const MAX_CONCURRENT: usize = 32;

/// Where the pipeline leaves a call.
pub(crate) enum Step {
    Ended(CallResult),
    Asks(Box<Draft>),
}

impl<'a> Call<'a> {
    /// Takes a call through every stage.
    pub async fn run(&mut self, scope: &mut Scope) -> Step {
        let input = self.validate();
        let ticket = Ticket::new(self, &input);
        let verdict = scope
            .admit(self.guard, self.timeout(), move |state, gate| ticket.judge(state, gate))
            .await;
        let admitted = self.admitted(scope, input, verdict);
        self.complete(scope, admitted).await
    }

    /// Validates and admits neighbours that only read, for [`complete`](Self::complete).
    pub async fn admit_all(calls: &mut [Self], scope: &mut Scope) -> Vec<Admitted<'a>> {
        let Some(guard) = calls.first().map(|call| call.guard) else { return Vec::new() };
        let inputs: Vec<_> = calls.iter_mut().map(Call::validate).collect();
        let tickets: Vec<_> =
            calls.iter().zip(&inputs).map(|(call, input)| Ticket::new(call, input)).collect();
        let slowest = |batch: &[Self]| batch.iter().map(Call::timeout).max().unwrap_or_default();
        let running = inputs.iter().rposition(Result::is_ok).map_or(0, |last| last + 1);
        let work = calls[..running].chunks(MAX_CONCURRENT).map(slowest);
        let work = work.fold(Default::default(), std::time::Duration::saturating_add);
        let judge = move |state: &mut State, gate: &_| {
            tickets.iter().map(|ticket| ticket.judge(state, gate)).collect::<Vec<_>>()
        };
        let mut verdicts = scope.admit(guard, work, judge).await.map(Vec::into_iter);
        let admitted = calls.iter_mut().zip(inputs).map(|(call, input)| {
            let verdict = match &mut verdicts {
                Ok(verdicts) => Ok(verdicts.next().expect("each ticket has a verdict")),
                Err(refusal) => Err(refusal.clone()),
            };
            call.admitted(scope, input, verdict)
        });
        admitted.collect()
    }

    /// Goes on with a call whose request a human has just approved. The claim has admitted it.
    pub async fn resume(&mut self, scope: &Scope, decided: Decided, admission: Admission) -> Step {
        self.claim(decided);
        let admitted = self.validate().map(|input| (input, admission));
        self.complete(scope, Admitted(admitted)).await
    }

    pub async fn complete(&mut self, scope: &Scope, admitted: Admitted<'a>) -> Step {
        match self.proceed(scope, admitted).await {
            Ok(result) => Step::Ended(result),
            Err(Stop::Ends(result)) => Step::Ended(*result),
            Err(Stop::Complains(result)) => Step::Ended(Box::pin(self.expose(*result)).await),
            Err(Stop::Asks(draft)) => Step::Asks(draft),
        }
    }

    async fn proceed(
        &mut self,
        scope: &Scope,
        Admitted(admitted): Admitted<'a>,
    ) -> Stage<CallResult> {
        let (mut input, admission) = admitted?;
        let mut attempt = self.attempt();
        let route = self.decide(&mut input, &admission)?;
        self.authorize(&input, &mut attempt).await?;
        if let Route::Asks(why) = route {
            Box::pin(self.ask(why, &mut input, &mut attempt)).await?;
        }
        self.record_start(scope, route, &admission, &mut input, &mut attempt).await?;
        let (renderer, edit) = (self.renderer(&input), input.edited_arguments());
        let ran = attempt.deadline.run(&self.span, || input.typed.run(&attempt.info)).await;
        Ok(renderer.render(ran, edit.as_deref()))
    }

    /// Counts this call's start on a `forecast` of the state. If the call would ask, this gives why,
    /// and its input for [`foresee`](Self::foresee).
    pub fn try_out(&mut self, forecast: &mut State) -> Option<(Why, Box<Valid<'a>>)> {
        let mut input = self.validate().ok()?;
        let admission = input.tool.facts().admit(forecast).ok()?;
        let route = self.decide(&mut input, &admission).ok()?;
        let mut start = self.start(None, route, &admission, &mut input).ok()?.unwrap_or_default();
        let why = match (route, forecast.start(&start)) {
            (Route::Asks(why), Ok(_)) => why,
            (Route::Tries(why), Err(Denied::NeedsHuman)) => {
                start.permit = None;
                forecast.start(&start).ok().map(|_| why)?
            }
            _ => return None,
        };
        (!forecast.was_declined(input.digests().ok()?)).then_some((why, input))
    }

    /// The question of a later call, if it is authorized. This runs its hooks and nothing else.
    pub async fn foresee(&self, why: Why, mut input: Box<Valid<'a>>) -> Option<Draft> {
        let mut attempt = self.attempt();
        self.authorize(&input, &mut attempt).await.ok()?;
        self.draft(why, &mut input, &mut attempt).await.ok().map(|draft| *draft)
    }

    /// A human's edit of this call as it would run, if it passes every check. The error is for the host.
    pub async fn try_edit(&mut self, arguments: &str) -> Result<Arguments, String> {
        let tried = async {
            let tool = self.tool.ok_or_else(|| CallResult::of(Reason::UnknownTool))?;
            let mut input = self.validate_edit(tool, arguments)?;
            self.authorize(&input, &mut self.attempt()).await?;
            input.arguments()
        };
        tried.await.map_err(|stop| match stop {
            Stop::Ends(result) | Stop::Complains(result) => result.for_host(),
            Stop::Asks(_) => unreachable!("neither stage asks"),
        })
    }

    #[inline]
    fn attempt(&self) -> Attempt {
        let turn = self.snapshot();
        let parent =
            crate::declare::Parent { exposed: turn.exposed(), depth: self.guard.settings.depth() };
        Attempt {
            info: turn.call_info(self.sent.index).within(parent),
            deadline: Deadline::new(self.timeout()),
        }
    }
}
