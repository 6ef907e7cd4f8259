//! The first half of a call: is its input valid, does the session allow it, and must a human be asked?

use serde_json::Value;

use super::call::Call;
use super::contain::catch;
use super::ending::Ending;
use super::event::Subject;
use super::ledger::{Asked, Lease};
use super::state::{Arrival, State};
use super::{Session, Why};
use crate::digest::Digest;
use crate::input::{self, Node};
use crate::tool::{Entry, Prepared};
use crate::{Agent, Reason};

/// What the calls of one turn share.
#[derive(Clone, Copy)]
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

/// A call whose input is valid, and which the session's state allows.
pub(super) struct Admitted<A: Agent> {
    pub entry: &'static Entry<A>,
    pub input: Box<dyn Prepared<A>>,
    pub approval: Option<Box<Approval>>,
}

/// What a call that needs approval keeps from its admission.
pub(super) struct Approval {
    pub why: Why,
    pub sent: Value,
    /// The arguments in the form to store.
    pub replay: String,
}

impl<A: Agent> Call<'_, A> {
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

        let verdict = match session.keeper.update_local(|state| self.judge(state, turn, refused)) {
            Some(verdict) => verdict,
            None => Box::pin(self.judge_in_store(turn, refused)).await?,
        };
        self.subject.arrival = turn.arrival;
        self.new_source = verdict.map_err(Ending::of)?;
        let input = checked?;
        let (Some(entry), Some(arrival)) = (self.entry, &turn.arrival) else {
            unreachable!("a call that has been judged has a tool and has arrived")
        };

        if let Some(why) = why_ask(entry, arrival) {
            return self.for_approval(entry, why, text.unwrap_or_default());
        }
        self.running = turn.lease.is_some();
        Ok(Admitted { entry, input, approval: None })
    }

    /// Reads the arguments again, since only the checker gives them in a form that can be stored.
    fn for_approval(
        &mut self,
        entry: &'static Entry<A>,
        why: Why,
        arguments: &str,
    ) -> Result<Admitted<A>, Box<Ending>> {
        let node = self.check(entry, arguments)?;
        // Of the texts that pass the check, only an empty one is not JSON.
        let sent = serde_json::from_str(arguments).unwrap_or_default();
        let replay = node.to_json(entry.info.decl.input).to_string();
        let approval = Some(Box::new(Approval { why, sent, replay }));
        Ok(Admitted { entry, input: self.prepare(entry, node)?, approval })
    }

    /// Each try starts from the turn as it was, and only the one that is saved changes it.
    async fn judge_in_store(
        &self,
        turn: &mut Progress,
        refused: Option<Reason>,
    ) -> Result<Result<bool, Reason>, Ending> {
        let judge = |state: &mut State| {
            let mut tried = *turn;
            (self.judge(state, &mut tried, refused), tried)
        };
        let verdict;
        (verdict, *turn) = self.session.keeper.update(judge).await.map_err(Ending::unsaved)?;
        Ok(verdict)
    }

    /// Gives whether the tool is a source that the session has yet to record.
    #[inline(always)]
    fn judge(
        &self,
        state: &mut State,
        turn: &mut Progress,
        refused: Option<Reason>,
    ) -> Result<bool, Reason> {
        let Subject { tool, index, .. } = self.subject;
        let Session { nonce, settings, .. } = self.session;
        let arrive = || state.arrive(*nonce, turn.calls, settings.max_steps);
        let arrival = turn.arrival.get_or_insert_with(arrive);
        if !arrival.within_steps(index) {
            return Err(Reason::StepLimit);
        }
        let entry = self.entry.ok_or(Reason::UnknownTool)?;
        state.allows(tool)?;
        if refused == Some(Reason::ForbiddenField) && settings.hand_off {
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
        self.new_source = entry.info.external_data();
        Ok(Admitted { entry, input, approval: None })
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
