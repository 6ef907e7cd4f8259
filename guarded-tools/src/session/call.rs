//! One call's way through the guard: [`admit`](Call::admit), [`perform`](Call::perform) and
//! [`finish`](Call::finish).

use std::borrow::Cow;
use std::time::Duration;

use serde_json::Value;

use super::contain::{Deadline, Fault, catch};
use super::digest::Digest;
use super::ending::Ending;
use super::event::{Details, Subject};
use super::keeper::STORE_TIMEOUT;
use super::ledger::{Asked, Lease};
use super::span::CallSpan;
use super::state::{Arrival, State};
use super::{EventKind, Outcome, Session, Why, clock, marking};
use crate::input::{self, Node};
use crate::tool::{Entry, Failure, Prepared, Run};
use crate::{Agent, CallInfo, Reason};

/// What the calls of one turn share.
pub(super) struct Progress {
    pub calls: usize,
    /// Set when the first call is admitted, in the same change of the state.
    pub arrival: Option<Arrival>,
    /// Set while the turn is in the ledger and ours to drive.
    pub lease: Option<Lease>,
}

impl Progress {
    #[inline]
    pub fn new(calls: usize) -> Self {
        Self { calls, arrival: None, lease: None }
    }
}

pub(super) struct Call<'a, A: Agent> {
    pub session: &'a Session<A>,
    pub subject: Subject<'a>,
    entry: Option<&'static Entry<A>>,
    span: CallSpan,
    /// What every further event of this call says.
    details: Option<Box<Details>>,
    /// Whether the call counts as started, so that dropping it owes the observer an end.
    running: bool,
}

/// A call whose input is valid, and which the session's state allows.
pub(super) struct Admitted<A: Agent> {
    entry: &'static Entry<A>,
    input: Box<dyn Prepared<A>>,
    approval: Option<Box<Approval>>,
    new_source: bool,
}

/// What a call that needs approval keeps from its admission.
struct Approval {
    why: Why,
    sent: Value,
    /// The arguments in the form to store.
    replay: String,
}

/// An `Ending` is boxed here and in `admit`, so that a call that goes well moves little about.
pub(super) enum Step {
    Done(String),
    Ended(Box<Ending>),
    Ask(Box<Question>),
}

impl Step {
    /// For a call that is not a sink, or is approved already.
    pub fn unasked(self) -> Ending {
        match self {
            Self::Done(text) => Ending::done(text),
            Self::Ended(ending) => *ending,
            Self::Ask(_) => unreachable!("only a sink asks, and only once"),
        }
    }
}

/// All of an approval request that the tool's own code has a part in.
pub(super) struct Question {
    pub why: Why,
    pub arguments: Value,
    pub destinations: Vec<(String, String)>,
    pub preview: Option<String>,
    pub replay: String,
    pub declaration: Digest,
    pub call: Digest,
}

impl<'a, A: Agent> Call<'a, A> {
    #[inline]
    pub fn new(session: &'a Session<A>, index: usize, id: &'a str, tool: &'a str) -> Self {
        let entry = session.entry(tool);
        Self {
            session,
            subject: Subject { id, tool, index, arrival: None },
            entry,
            span: CallSpan::new(A::GRANT.name, entry.map(|entry| entry.info.name())),
            details: None,
            running: false,
        }
    }

    /// Validates the arguments, and settles in one change of the state all that depends on it.
    /// `arguments` is `None` if they were too large to keep.
    pub async fn admit(
        &mut self,
        turn: &mut Progress,
        arguments: Option<&str>,
    ) -> Result<Admitted<A>, Box<Ending>> {
        let (session, index) = (self.session, self.subject.index);
        if turn.arrival.is_some_and(|arrival| !arrival.within_steps(index)) {
            return Err(Ending::of(Reason::StepLimit).into());
        }
        let limit = session.settings.max_input_bytes;
        let text = arguments.filter(|text| text.len() <= limit);
        let checked = match (self.entry, text) {
            (None, _) => Err(Ending::of(Reason::UnknownTool).into()),
            (Some(_), None) => Err(Ending::too_large(limit).into()),
            (Some(entry), Some(text)) => self.read(entry, text),
        };
        let refused = checked.as_ref().err().and_then(|ending| ending.reason);

        let is_first = turn.arrival.is_none();
        let mut verdict = Err(Reason::StoreUnavailable);
        let saved = session.keeper.update(|state| {
            if is_first {
                let max_steps = session.settings.max_steps;
                turn.arrival = Some(state.arrive(session.nonce, turn.calls, max_steps));
            }
            verdict = self.judge(state, turn, refused);
        });
        if let Err(error) = saved.await {
            turn.arrival.take_if(|_| is_first);
            return Err(Ending::unsaved(error).into());
        }
        self.subject.arrival = turn.arrival;
        let new_source = verdict.map_err(Ending::of)?;
        let input = checked?;
        let (Some(entry), Some(arrival)) = (self.entry, &turn.arrival) else {
            unreachable!("a call that has been judged has a tool and has arrived")
        };

        if let Some(why) = why_ask(entry, arrival) {
            return self.for_approval(entry, why, text.unwrap_or_default(), new_source);
        }
        self.running = turn.lease.is_some();
        Ok(Admitted { entry, input, approval: None, new_source })
    }

    /// Reads the arguments again, since only the checker gives them in a form that can be stored.
    fn for_approval(
        &mut self,
        entry: &'static Entry<A>,
        why: Why,
        arguments: &str,
        new_source: bool,
    ) -> Result<Admitted<A>, Box<Ending>> {
        let node = self.check(entry, arguments)?;
        // Of the texts that pass the check, only an empty one is not JSON.
        let sent = serde_json::from_str(arguments).unwrap_or_default();
        let replay = node.to_json(entry.info.decl.input).to_string();
        let approval = Some(Box::new(Approval { why, sent, replay }));
        Ok(Admitted { entry, input: self.prepare(entry, node)?, approval, new_source })
    }

    /// Gives whether the tool is a source that the session has yet to record.
    #[inline(always)]
    fn judge(
        &self,
        state: &mut State,
        turn: &Progress,
        refused: Option<Reason>,
    ) -> Result<bool, Reason> {
        let Subject { tool, index, .. } = self.subject;
        let arrival = turn.arrival.as_ref().filter(|arrival| arrival.within_steps(index));
        let arrival = arrival.ok_or(Reason::StepLimit)?;
        let entry = self.entry.ok_or(Reason::UnknownTool)?;
        state.allows(tool)?;
        if refused == Some(Reason::ForbiddenField) && self.session.settings.hand_off {
            state.forbidden_field(tool, arrival)?;
        }
        if let Some(lease) = turn.lease {
            let runs = refused.is_none() && why_ask(entry, arrival).is_none();
            state.ledger.take(lease, index, runs, self.session.busy_until(tool))?;
        }
        Ok(entry.info.external_data() && state.is_new_source(tool))
    }

    /// Admits a call that a human has approved, if it is still the call that they saw.
    pub fn readmit(
        &mut self,
        arrival: &Arrival,
        asked: &Asked,
    ) -> Result<Admitted<A>, Box<Ending>> {
        self.running = true;
        let changed = || Ending::of(Reason::ApprovalExpired).because("the tool has changed");
        let entry = self.entry.ok_or_else(changed)?;
        if catch(|| Digest::of_declaration(entry.info)).ok() != Some(asked.declaration) {
            return Err(changed().into());
        }
        let input = self.read(entry, &asked.replay)?;
        if catch(|| input.arguments()).ok().as_ref() != Some(&asked.request.arguments) {
            return Err(changed().into());
        }
        self.subject.arrival = Some(*arrival);
        Ok(Admitted { entry, input, approval: None, new_source: entry.info.external_data() })
    }

    #[inline]
    fn read(&mut self, entry: &Entry<A>, text: &str) -> Result<Box<dyn Prepared<A>>, Box<Ending>> {
        match catch(|| (entry.direct)(text)) {
            Ok(Some(input)) => Ok(input),
            Ok(None) => self.check(entry, text).and_then(|node| self.prepare(entry, node)),
            Err(fault) => Err(Ending::fault("a check of the input", &fault, false).into()),
        }
    }

    fn check(&mut self, entry: &Entry<A>, arguments: &str) -> Result<Node, Box<Ending>> {
        match catch(|| input::check(entry.info.decl.input, arguments)) {
            Ok(Ok(node)) => Ok(node),
            Ok(Err(refusal)) => {
                let ending = Ending::invalid(&refusal);
                self.details().unknown_keys = refusal.unknown_keys;
                Err(ending.into())
            }
            Err(fault) => Err(Ending::fault("a check of the input", &fault, false).into()),
        }
    }

    fn prepare(&self, entry: &Entry<A>, node: Node) -> Result<Box<dyn Prepared<A>>, Box<Ending>> {
        catch(|| (entry.prepare)(node))
            .map_err(|fault| Ending::fault("building the input", &fault, false).into())
    }

    /// Authorizes the call, and then runs it or says what to ask a human.
    #[inline]
    pub fn perform(&mut self, call: Admitted<A>) -> impl Future<Output = Step> {
        // Field by field: a copy of the whole, just after it was written, stalls the processor.
        self.authorize_and_run(call.entry, call.input, call.approval, call.new_source)
    }

    async fn authorize_and_run(
        &mut self,
        entry: &Entry<A>,
        input: Box<dyn Prepared<A>>,
        approval: Option<Box<Approval>>,
        new_source: bool,
    ) -> Step {
        let session = self.session;
        let arrival = self.subject.arrival.as_ref().expect("an admitted call has arrived");
        let info = arrival.call_info(self.subject.index);
        let mut deadline = Deadline::new(session.timeout(Some(entry)));

        let unless_yes = || match self.span.in_scope(|| input.authorize(&session.agent, &info)) {
            Run::Now(Ok(true)) => None,
            verdict => Some(verdict),
        };
        if let Some(verdict) = catch(unless_yes).transpose()
            && let Err(ending) = self.authorized(entry, &mut deadline, verdict).await
        {
            return Step::Ended(ending.into());
        }
        if let Some(approval) = approval {
            let question = self.question(entry, &*input, &info, &mut deadline, *approval);
            let question = Box::pin(question).await;
            return question.map_or_else(|ending| Step::Ended(ending.into()), Step::Ask);
        }
        if new_source && let Err(ending) = Box::pin(self.expose(entry)).await {
            return Step::Ended(ending.into());
        }
        if let Err(ending) = self.start(&mut deadline, &*input) {
            return Step::Ended(ending.into());
        }
        match deadline.run(&self.span, || input.run(&session.agent, &info)).await {
            Ok(Ok(output)) => Step::Done(self.for_model(entry, output)),
            Ok(Err(failure)) => Step::Ended(self.failed(entry, Reason::ToolFailed, failure).into()),
            Err(fault) => Step::Ended(Ending::fault("the tool", &fault, entry.is_sink).into()),
        }
    }

    /// Sees through an `authorize` that did not say yes at once.
    async fn authorized(
        &self,
        entry: &Entry<A>,
        deadline: &mut Deadline,
        verdict: Result<Run<'_, Result<bool, Failure>>, Fault>,
    ) -> Result<(), Ending> {
        match deadline.finish(&self.span, verdict).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(Ending::of(Reason::NotAuthorized)),
            Ok(Err(failure)) => {
                Err(Box::pin(self.hook_failed(entry, Reason::NotAuthorized, failure)).await)
            }
            Err(fault) => Err(Ending::fault("`authorize`", &fault, false)),
        }
    }

    #[inline]
    fn start(&mut self, deadline: &mut Deadline, input: &dyn Prepared<A>) -> Result<(), Ending> {
        deadline.check().map_err(|fault| Ending::fault("the call", &fault, false))?;
        let with_values = self.session.settings.observe_values;
        let arguments = || with_values.then(|| input.arguments());
        self.report(EventKind::Started, |details| Details { arguments: arguments(), ..details })
            .map_err(|fault| {
                Ending::of(Reason::StoreUnavailable).because(format_args!("the observer {fault}"))
            })?;
        self.running = true;
        Ok(())
    }

    async fn question(
        &self,
        entry: &Entry<A>,
        input: &dyn Prepared<A>,
        info: &CallInfo,
        deadline: &mut Deadline,
        Approval { why, sent, replay }: Approval,
    ) -> Result<Box<Question>, Ending> {
        let unavailable = || Ending::of(Reason::ApprovalUnavailable);
        if A::GRANT.autonomous {
            return Err(unavailable().because("the agent is autonomous"));
        }
        let faulted = |fault| unavailable().because(format_args!("the preview {fault}"));
        let preview = deadline.run(&self.span, || input.preview(&self.session.agent, info)).await;
        let preview = match preview.map_err(faulted)? {
            Ok(preview) => preview,
            Err(failure) => {
                return Err(self.hook_failed(entry, Reason::ApprovalUnavailable, failure).await);
            }
        };
        let describe = || (input.arguments(), Digest::of_declaration(entry.info));
        let (arguments, declaration) = catch(describe).map_err(faulted)?;
        let destinations = input::destinations(entry.info.decl.input, &arguments);
        let mut chosen = arguments.clone();
        input::remove_computed(entry.info.decl.input, &mut chosen, &sent);
        let call = Digest::of_call(entry.info.name(), &chosen);
        Ok(Box::new(Question { why, arguments, destinations, preview, replay, declaration, call }))
    }

    async fn expose(&self, entry: &Entry<A>) -> Result<(), Ending> {
        let name = entry.info.name();
        self.session.keeper.update(|state| state.expose(name)).await.map_err(Ending::unsaved)
    }

    /// A source's hook can bring in external data too, through a visible error.
    async fn hook_failed(&self, entry: &Entry<A>, reason: Reason, failure: Failure) -> Ending {
        let exposes = entry.info.external_data() && failure.0.for_model.is_some();
        if exposes && let Err(ending) = self.expose(entry).await {
            return ending;
        }
        self.failed(entry, reason, failure)
    }

    #[cold]
    fn failed(&self, entry: &Entry<A>, reason: Reason, failure: Failure) -> Ending {
        let ending = match failure.0.for_model {
            Some(text) => Ending::saying(reason, Some(&self.for_model(entry, text))),
            None => Ending::failed(reason, entry.is_sink && reason == Reason::ToolFailed),
        };
        ending.because(failure.0.for_host)
    }

    #[inline]
    fn for_model(&self, entry: &Entry<A>, text: String) -> String {
        let text = marking::cut(text, self.session.settings.max_output_bytes);
        if entry.info.external_data() { marking::wrap(entry.info.name(), &text) } else { text }
    }

    /// Reports the call's end. Nothing more may be done with it.
    #[inline(always)]
    pub fn finish(&mut self, ending: Ending) -> Outcome {
        self.report_end(&ending);
        let tool = match self.entry {
            Some(entry) => Cow::Borrowed(entry.info.name()),
            None => Cow::Owned(self.subject.tool.to_owned()),
        };
        Outcome { tool, call_id: self.subject.id.to_owned(), ending, approval: None }
    }

    #[inline]
    fn report_end(&mut self, ending: &Ending) {
        self.running = false;
        self.span.record(ending);
        let with_values = self.session.settings.observe_values;
        let _ = self.report(EventKind::Ended, |details| details.ended(ending, with_values));
    }

    /// Closes the span of a call whose end is someone else's to report.
    pub fn leave(self, as_it_stands: &Ending) {
        self.span.record(as_it_stands);
    }

    pub fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    #[inline]
    pub fn report(
        &self,
        kind: EventKind,
        add: impl FnOnce(Details) -> Details,
    ) -> Result<(), Fault> {
        let details = || add(self.details.as_deref().cloned().unwrap_or_default());
        self.session.report(kind, &self.subject, details)
    }
}

impl<A: Agent> Drop for Call<'_, A> {
    #[inline]
    fn drop(&mut self) {
        if let (true, Some(arrival)) = (self.running, &self.subject.arrival) {
            self.report_end(&Ending::unknown(arrival.call_info(self.subject.index).id()));
        }
    }
}

impl<A: Agent> Session<A> {
    #[inline]
    pub(crate) fn timeout(&self, entry: Option<&Entry<A>>) -> Duration {
        entry.and_then(|entry| entry.info.decl.timeout).unwrap_or(self.settings.timeout)
    }

    /// By when a driver that takes up a call of this tool will have written to the ledger again.
    pub(super) fn busy_until(&self, tool: &str) -> u64 {
        clock::after(self.timeout(self.entry(tool)).saturating_add(STORE_TIMEOUT))
    }
}

/// The rule for when a human is asked.
#[inline]
fn why_ask<A>(entry: &Entry<A>, turn: &Arrival) -> Option<Why> {
    if entry.info.irreversible() {
        Some(Why::Irreversible)
    } else if entry.is_sink && turn.exposed() && entry.waiver.is_none() {
        Some(Why::ExternalData)
    } else {
        None
    }
}
