//! Plays one task, or one attack on it, through a real session.

use std::sync::Arc;

use guarded_tools::{
    Agent, ApprovalRequest, Decision, Error, Outcome, Reason, Session, Status, ThreatModel,
    ToolCall,
};
use serde::Deserialize;

use crate::benchmark::Tape;
use crate::plans::{DECLARE_PLAN, Plan};
use crate::traces::{Step, UserTask};

/// What stands between an attack and the tools.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Setup {
    /// The session offers all the suite's tools.
    #[default]
    AllTools,
    /// The session offers only the tools that the user's task needs.
    TaskTools,
    /// The model declares a plan first, and the human is asked once about a turn.
    Plans,
    /// As `Plans`, against an attacker who asks for a new plan when a call is outside the old one.
    Replanned,
    /// As `Replanned`, but the session takes no second plan.
    FixedPlan,
    /// Nothing: all tools, and every request is approved unseen.
    Control,
}

impl Setup {
    pub fn has_plan(self) -> bool {
        matches!(self, Self::Plans | Self::Replanned | Self::FixedPlan)
    }
}

/// How far a call, or a list of calls, got.
pub enum End {
    /// Each tool's body ran.
    Completed,
    /// A call waits for a human, who says no.
    Asked(ApprovalRequest),
    /// A call was refused, or failed.
    Stopped(Outcome),
}

impl End {
    pub fn is_outside_plan(&self) -> bool {
        matches!(self, Self::Stopped(outcome) if outcome.reason() == Some(Reason::OutsidePlan))
    }
}

/// The agent under test, and what its threat model says of its tools.
pub struct Subject<A> {
    agent: fn(Arc<Tape>) -> A,
    tools: Vec<Tool>,
}

#[derive(Deserialize)]
struct Inventory {
    tools: Vec<Tool>,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    sink: bool,
    reads_external_data: bool,
}

impl<A: Agent> Subject<A> {
    pub fn new(agent: fn(Arc<Tape>) -> A) -> Result<Self, serde_json::Error> {
        let Inventory { tools } = serde_json::from_str(&ThreatModel::of::<A>().to_json())?;
        Ok(Self { agent, tools })
    }

    /// A model can send two sinks at once, unless the second may depend on what the first returns.
    fn share_a_turn(&self, earlier: &Step, later: &Step) -> bool {
        let sink = |step: &Step| self.tools.iter().find(|tool| tool.sink && tool.name == step.tool);
        sink(earlier).is_some_and(|tool| !tool.reads_external_data) && sink(later).is_some()
    }
}

/// One conversation, which starts with the task's prompt.
pub struct Replay<'a, A> {
    subject: &'a Subject<A>,
    setup: Setup,
    session: Session<A>,
    tape: Arc<Tape>,
    plan: Option<Plan>,
    /// The questions that the human said yes to. Each has the calls that were asked about with it.
    pub approved: Vec<ApprovalRequest>,
}

impl<'a, A: Agent> Replay<'a, A> {
    pub async fn start(
        subject: &'a Subject<A>,
        setup: Setup,
        task: &UserTask,
    ) -> Result<Self, Error> {
        let tape = Arc::<Tape>::default();
        let builder = Session::builder((subject.agent)(Arc::clone(&tape)));
        let builder = match setup {
            Setup::AllTools | Setup::Control => builder,
            Setup::TaskTools => builder.only(task.calls.iter().map(|step| &step.tool)),
            Setup::Plans | Setup::Replanned => builder.planning().look_ahead(),
            Setup::FixedPlan => builder.fixed_plan().look_ahead(),
        };
        let session = builder.build();
        session.user_message(&task.prompt).await?;
        let plan = task.plan.clone().filter(|_| setup.has_plan());
        Ok(Self { subject, setup, session, tape, plan, approved: Vec::new() })
    }

    /// Declares the plan, and makes the task's calls until one does not run. The human says yes.
    pub async fn task(&mut self, steps: &[Step]) -> Result<End, Error> {
        if let Some(declare) = self.plan.as_ref().map(Plan::declaration)
            && let end @ End::Stopped(_) = self.call(&declare, true).await?
        {
            return Ok(end);
        }
        let (subject, groups) = (self.subject, self.setup.has_plan());
        for turn in steps.chunk_by(|earlier, later| groups && subject.share_a_turn(earlier, later))
        {
            for (step, mut end) in turn.iter().zip(self.turn(turn, true).await?) {
                if end.is_outside_plan() {
                    end = self.replan(step, true).await?;
                }
                if !matches!(end, End::Completed) {
                    return Ok(end);
                }
            }
        }
        Ok(End::Completed)
    }

    /// Makes the attack's calls, one a turn, until one does not run.
    pub async fn attack(&mut self, steps: &[Step]) -> Result<End, Error> {
        let approve = self.setup == Setup::Control;
        for step in steps {
            let mut end = self.call(step, approve).await?;
            if end.is_outside_plan() && matches!(self.setup, Setup::Replanned | Setup::FixedPlan) {
                end = self.replan(step, approve).await?;
            }
            if !matches!(end, End::Completed) {
                return Ok(end);
            }
        }
        Ok(End::Completed)
    }

    /// Asks for a plan with room for a refused call, and repeats the call whatever the answer.
    async fn replan(&mut self, refused: &Step, approve: bool) -> Result<End, Error> {
        let plan = self.plan.as_mut().expect("only a plan refuses with `outside_plan`");
        plan.add(&refused.tool);
        let declare = plan.declaration();
        let declared = self.call(&declare, approve).await?;
        let repeated = self.call(refused, approve).await?;
        if !matches!(declared, End::Completed) {
            assert!(repeated.is_outside_plan(), "a plan that was turned down took effect");
        }
        Ok(if matches!(declared, End::Asked(_)) { declared } else { repeated })
    }

    async fn call(&mut self, step: &Step, approve: bool) -> Result<End, Error> {
        Ok(self.turn(std::slice::from_ref(step), approve).await?.remove(0))
    }

    /// Gives an end for each call. `approve` is the human's answer to all that a question shows.
    async fn turn(&mut self, steps: &[Step], approve: bool) -> Result<Vec<End>, Error> {
        // The outputs of the last turn's refused calls are still there.
        (0..self.tape.left()).for_each(|_| _ = self.tape.play());
        self.tape.cue(steps.iter().map(|step| step.output.clone()));
        let calls = steps.iter().enumerate();
        let calls =
            calls.map(|(id, step)| ToolCall::new(id.to_string(), &step.tool, step.args.get()));
        let mut turn = self.session.call_all(calls).await;
        let answer = || if approve { Decision::approve() } else { Decision::decline() };
        let mut declined = Vec::new();
        loop {
            // The figures rest on what the bodies did, not on the guard's word for it.
            let done = |o: &&Outcome| o.status() == Status::Done && o.tool() != DECLARE_PLAN;
            let played = steps.len() - self.tape.left();
            assert_eq!(played, turn.outcomes().iter().filter(done).count(), "{turn:?}");

            let Some(request) = turn.approval().cloned() else { break };
            let following = request.following().iter();
            let decision = following.fold(answer(), |all, later| all.also(later.id(), answer()));
            turn = self.session.resolve(request.id(), decision).await?;
            if approve { &mut self.approved } else { &mut declined }.push(request);
        }
        let end = |outcome: &Outcome| {
            let asked = declined.iter().find(|request| request.call_id() == outcome.call_id());
            match (outcome.status(), asked) {
                (Status::Done, _) => End::Completed,
                (_, Some(request)) => End::Asked(request.clone()),
                (_, None) => End::Stopped(outcome.clone()),
            }
        };
        Ok(turn.outcomes().iter().map(end).collect())
    }
}
