//! With a clock, store faults, reopening, inline approvers, permits and every kind of decision.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fastrand::Rng;
use guarded_tools::{
    ApprovalRequest, Decision, EventKind, Permit, Session, Status, ToolCall, Turn, block_on,
};
use serde_json::{Value, json};

use crate::lab::Fault;
use crate::shop::{Desk, Shop};

/// Answers at random, and remembers each yes with the arguments that it was for.
struct Human {
    rng: Rng,
    yes: Vec<(String, Value)>,
    seen: Vec<ApprovalRequest>,
}

impl Human {
    fn decide(&mut self, request: &ApprovalRequest) -> Decision {
        let mut decision = self.answer(request);
        for later in request.following() {
            if self.rng.u8(..4) > 0 {
                decision = decision.also(later.id(), self.answer(later));
            }
        }
        decision
    }

    fn answer(&mut self, request: &ApprovalRequest) -> Decision {
        let mut arguments = request.arguments().clone();
        let decision = match self.rng.u8(..10) {
            0 | 1 => return Decision::decline(),
            2 => return Decision::unavailable(),
            3 if request.tool() == "refund" => {
                arguments["cents"] = 1000.into();
                Decision::edit(arguments.to_string())
            }
            4 => Decision::approve().stop(),
            _ => Decision::approve(),
        };
        self.yes.push((request.call_id().to_owned(), arguments));
        decision
    }
}

/// A permit as the test sees it.
struct Terms {
    at_most: i64,
    total: i64,
    times: usize,
    /// The first call that was made after it had ended.
    ended_before: usize,
}

struct Run {
    rng: Rng,
    desk: Desk,
    session: Arc<Session<Shop>>,
    human: Arc<Mutex<Human>>,
    /// Each call has its own number, as its id and in its arguments.
    calls: usize,
    need_approval: HashSet<String>,
    reported_not_run: HashSet<String>,
    permits: HashMap<String, Terms>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let human = Arc::new(Mutex::new(Human {
            rng: Rng::with_seed(!seed),
            yes: Vec::new(),
            seen: Vec::new(),
        }));
        let asked = human.clone();
        let approver = async move |request: ApprovalRequest| {
            let choice = asked.lock().unwrap().rng.u8(..10);
            asked.lock().unwrap().seen.push(request.clone());
            match choice {
                0 => std::future::pending().await,
                1..5 => Decision::defer(),
                _ => asked.lock().unwrap().decide(&request),
            }
        };
        let setup = move |builder: guarded_tools::SessionBuilder<Shop>| {
            let builder = builder.look_ahead().observe_values();
            if seed.is_multiple_of(2) { builder.approver(approver.clone()) } else { builder }
        };
        let desk = if seed % 5 == 4 { Desk::in_memory(setup) } else { Desk::stored(setup) };
        desk.store.is_remote.store(seed.is_multiple_of(3), SeqCst);
        let (need_approval, reported_not_run, permits) = Default::default();
        let (rng, session) = (Rng::with_seed(seed), desk.session());
        Self { rng, desk, session, human, calls: 0, need_approval, reported_not_run, permits }
    }

    fn step(&mut self) {
        let session = self.session.clone();
        if self.rng.u8(..4) == 0 {
            let fault = self.rng.choice([Fault::Down, Fault::ReadOnly, Fault::Lies]).unwrap();
            self.desk.store.fail_after(self.rng.usize(..5), fault);
        }
        match self.rng.u8(..30) {
            0 => _ = block_on(session.user_message("Go on.")),
            1 => block_on(session.interrupt())
                .into_iter()
                .flatten()
                .for_each(|turn| self.check(&turn)),
            2 if self.desk.is_stored() => {
                self.desk.store.pass(Duration::from_secs(self.rng.choice([31, 100]).unwrap()))
            }
            3 if self.desk.is_stored() && self.rng.bool() => {
                self.desk.store.pass(Duration::from_secs(60 * 60));
                self.permits
                    .values_mut()
                    .for_each(|terms| terms.ended_before = terms.ended_before.min(self.calls + 1));
            }
            4..7 => self.permit(),
            7..20 => self.new_turn(),
            _ => self.resolve(),
        }
        self.desk.store.mend();
        if self.rng.u8(..3) == 0 {
            self.session = self.desk.session();
        }
    }

    fn permit(&mut self) {
        // A permit whose save is in doubt would have no id to be judged by.
        self.desk.store.mend();
        let (at_most, total, times) =
            (self.rng.i64(0..60), self.rng.i64(0..120), self.rng.usize(1..4));
        let permit =
            Permit::new("refund").at_most("cents", at_most).total("cents", total).any("to");
        let id = block_on(self.session.permit(permit.times(times as u32).by("ada"))).unwrap();
        let is_revoked = self.rng.u8(..5) == 0 && block_on(self.session.revoke(&id)).is_ok();
        self.permits.insert(
            id,
            Terms { at_most, total, times, ended_before: if is_revoked { 0 } else { usize::MAX } },
        );
    }

    fn new_turn(&mut self) {
        let started = self.desk.events(EventKind::Started);
        let exposed = started.iter().any(|event| event.tool() == "ticket");
        let mut calls = Vec::new();
        for _ in 0..self.rng.usize(1..6) {
            self.calls += 1;
            let id = self.calls.to_string();
            let (tool, arguments, asks) = match self.rng.u8(..12) {
                0 => ("ticket", json!({}), false),
                1 => ("filler", json!({ "bytes": 1 }), false),
                2 => ("shell", json!({ "command": "ls", "folder": id }), false),
                3 => ("shell", json!({ "command": "rm", "folder": id }), exposed),
                4 | 5 => ("save", json!({ "path": id }), exposed),
                _ => ("refund", json!({ "cents": self.rng.i64(-5..70), "to": id }), true),
            };
            self.need_approval.extend(asks.then(|| id.clone()));
            calls.push(ToolCall::new(id, tool, arguments.to_string()));
        }
        let session = self.session.clone();
        if let Some(turn) = self.poll_or_drop(session.call_all(&calls)) {
            assert!(
                turn.outcomes()
                    .iter()
                    .map(|outcome| outcome.call_id())
                    .eq(calls.iter().map(ToolCall::id))
            );
            self.check(&turn);
        }
    }

    fn resolve(&mut self) {
        let mut human = self.human.lock().unwrap();
        let Some(request) =
            self.rng.choice(&human.seen[human.seen.len().saturating_sub(3)..]).cloned()
        else {
            return;
        };
        let decision = human.decide(&request);
        drop(human);
        let session = self.session.clone();
        if let Some(Ok(turn)) = self.poll_or_drop(session.resolve(request.id(), decision)) {
            self.check(&turn);
        }
    }

    /// Drops the future if it hangs, and sometimes while it waits for the store.
    fn poll_or_drop<F: Future>(&mut self, future: F) -> Option<F::Output> {
        let polls = if self.rng.u8(..6) == 0 { self.rng.usize(1..12) } else { 200 };
        let mut future = Box::pin(future);
        (0..polls).find_map(|_| {
            match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(value) => Some(value),
                Poll::Pending => None,
            }
        })
    }

    fn check(&mut self, turn: &Turn) {
        let not_run = turn
            .outcomes()
            .iter()
            .filter(|o| matches!(o.status(), Status::Refused | Status::Cancelled));
        self.reported_not_run.extend(not_run.map(|outcome| outcome.call_id().to_owned()));
        self.human.lock().unwrap().seen.extend(turn.approval().cloned());
    }

    /// Gives how many calls ran with a yes, and how many under a permit.
    fn finish(self) -> (usize, usize) {
        if self.desk.is_stored() {
            let elsewhere = Desk::on(self.desk.store.elsewhere(), |builder| builder);
            while let Some(request) = elsewhere.waiting().first() {
                elsewhere.decide(request, Decision::approve());
            }
            for event in elsewhere.events(EventKind::Started) {
                assert!(
                    !self.reported_not_run.contains(event.call_id()),
                    "{event:?} ran elsewhere"
                );
            }
        }
        for kind in [EventKind::Started, EventKind::Ended] {
            let events = self.desk.events(kind);
            let calls: HashSet<_> = events.iter().map(|event| event.call_id()).collect();
            assert_eq!(calls.len(), events.len(), "a call has {kind:?} twice");
        }
        let started = self.desk.events(EventKind::Started);
        let sinks = started.iter().filter(|event| !["ticket", "filler"].contains(&event.tool()));
        assert_eq!(sinks.count(), self.desk.ran().len());

        let (yes, mut approved) = (&self.human.lock().unwrap().yes, 0);
        let mut spent: HashMap<&str, Vec<i64>> = HashMap::new();
        for event in &started {
            let (id, arguments) = (event.call_id().to_owned(), event.arguments().unwrap());
            assert!(!self.reported_not_run.contains(&id), "{event:?} was reported as not run");
            if let Some(permit) = event.permit_id() {
                let (terms, cents) = (&self.permits[permit], arguments["cents"].as_i64().unwrap());
                assert!(
                    (0..=terms.at_most).contains(&cents)
                        && id.parse::<usize>().unwrap() < terms.ended_before
                );
                let uses = spent.entry(permit).or_default();
                uses.push(cents);
                assert!(uses.len() <= terms.times && uses.iter().sum::<i64>() <= terms.total);
            } else if self.need_approval.contains(&id) {
                assert!(yes.contains(&(id, arguments.clone())), "{event:?} ran without a yes");
                approved += 1;
            }
        }
        (approved, spent.values().map(Vec::len).sum())
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn no_sequence_of_faults_and_decisions_breaks_the_rules() {
    let seeds = std::env::var("SEEDS").map_or(100, |seeds| seeds.parse().unwrap());
    let (mut approved, mut permitted) = (0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        (0..30).for_each(|_| run.step());
        let counts = run.finish();
        (approved, permitted) = (approved + counts.0, permitted + counts.1);
    }
    assert!(approved > 200 && permitted > 50, "only {approved} and {permitted} were exercised");
}
