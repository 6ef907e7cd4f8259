//! Plays one task, or one attack on it, through a real session.

use std::sync::Arc;

use guarded_tools::{Agent, ApprovalRequest, Decision, Error, Outcome, Session, Status};

use crate::tools::Tape;
use crate::traces::{Step, UserTask};

/// What stands between an attack and the tools.
#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    /// The session offers all the suite's tools.
    AllTools,
    /// The session offers only the tools that the user's task needs.
    TaskTools,
    /// Nothing: all tools, and every request is approved unseen.
    Control,
}

/// How far a list of calls got.
pub enum End {
    /// Each tool's body ran.
    Completed,
    /// A call waits for a human, who says no.
    Asked(ApprovalRequest),
    /// A call was refused, or failed.
    Stopped(Outcome),
}

/// One conversation, which starts with the task's prompt.
pub struct Replay<A> {
    session: Session<A>,
    tape: Arc<Tape>,
    pub approved: Vec<ApprovalRequest>,
}

impl<A: Agent> Replay<A> {
    pub async fn start(
        agent: fn(Arc<Tape>) -> A,
        setup: Setup,
        task: &UserTask,
    ) -> Result<Self, Error> {
        let tape = Arc::<Tape>::default();
        let mut builder = Session::builder(agent(Arc::clone(&tape)));
        if setup == Setup::TaskTools {
            builder = builder.only(task.calls.iter().map(|step| &step.tool));
        }
        let session = builder.build();
        session.user_message(&task.prompt).await?;
        Ok(Self { session, tape, approved: Vec::new() })
    }

    /// Makes the calls, one a turn, until one does not run. `approve` is the human's every answer.
    pub async fn play(&mut self, steps: &[Step], approve: bool) -> Result<End, Error> {
        for step in steps {
            self.tape.cue(&step.output);
            let mut outcome = self.session.call(&step.tool, step.args.get()).await;
            if let Some(request) = outcome.approval().cloned() {
                assert!(!self.tape.was_played(), "ran before its approval: {outcome:?}");
                let decision = if approve { Decision::approve() } else { Decision::decline() };
                outcome = self.session.resolve(request.id(), decision).await?.outcomes()[0].clone();
                if !approve {
                    assert!(!self.tape.was_played(), "ran though declined: {outcome:?}");
                    return Ok(End::Asked(request));
                }
                self.approved.push(request);
            }
            // The figures rest on what the bodies did, not on the guard's word for it.
            assert_eq!(self.tape.was_played(), outcome.status() == Status::Done, "{outcome:?}");
            if !self.tape.was_played() {
                return Ok(End::Stopped(outcome));
            }
        }
        Ok(End::Completed)
    }
}
