//! One call's way through the guard: [`admit`](Call::admit), [`perform`](Call::perform) and
//! [`finish`](Call::finish).

use std::borrow::Cow;
use std::time::Duration;

use serde_json::Value;

use super::admit::{Admitted, Approval};
use super::contain::{Deadline, Fault, catch};
use super::ending::Ending;
use super::event::{Details, Subject};
use super::keeper::STORE_TIMEOUT;
use super::span::CallSpan;
use super::{EventKind, Outcome, Session, Why, clock, marking};
use crate::digest::Digest;
use crate::tool::{Entry, Failure, Prepared, Run};
use crate::{Agent, CallInfo, Reason, input};

pub(super) struct Call<'a, A: Agent> {
    pub session: &'a Session<A>,
    pub subject: Subject<'a>,
    pub entry: Option<&'static Entry<A>>,
    span: CallSpan,
    /// What every further event of this call says.
    details: Option<Box<Details>>,
    /// Whether the call counts as started, so that dropping it owes the observer an end.
    pub running: bool,
    /// Whether the session must record its exposure to this tool before the tool starts.
    pub new_source: bool,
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
            new_source: false,
        }
    }

    /// Authorizes the call, and then runs it or says what to ask a human.
    pub async fn perform(&mut self, Admitted { entry, input, approval }: Admitted<A>) -> Step {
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
        if self.new_source
            && let Err(ending) = Box::pin(self.expose(entry)).await
        {
            return Step::Ended(ending.into());
        }
        if let Err(ending) = self.start(&mut deadline, &*input) {
            return Step::Ended(ending.into());
        }
        match deadline.run(&self.span, || input.run(&session.agent, &info)).await {
            Ok(Ok(output)) => Step::Done(self.for_model(entry, output.text)),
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
