//! Random sequences of operations, judged by a model that knows only the rules for asking a human.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};

use fastrand::Rng;
use guarded_tools::{
    ApprovalRequest, Decision, EventKind, MemoryStore, Session, Status, ToolCall, Turn, block_on,
};
use serde_json::json;

use crate::fixture::*;

const TOOLS: [&str; 7] = ["look", "read", "write", "note", "visit", "pay", "nope"];

struct Run {
    rng: Rng,
    world: Arc<World>,
    /// Handles to one session.
    handles: Vec<Session<Office>>,
    host_exposed: bool,
    /// Each call has its own number, as both its id and its argument.
    calls: usize,
    need_approval: HashSet<String>,
    approved: HashSet<String>,
    decided: HashSet<String>,
    /// With the ids of their turn's calls.
    requests: Vec<(ApprovalRequest, Vec<String>)>,
    final_texts: HashMap<String, String>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (world, store) = (World::new(), MemoryStore::new());
        let builder = || world.builder().max_steps(25);
        let handles = match seed % 10 {
            0 => vec![
                block_on(builder().create(store.clone(), "s")).unwrap(),
                block_on(builder().open(store, "s")).unwrap(),
            ],
            _ => vec![builder().build()],
        };
        Self {
            rng: Rng::with_seed(seed),
            world,
            handles,
            host_exposed: false,
            calls: 0,
            need_approval: HashSet::new(),
            approved: HashSet::new(),
            decided: HashSet::new(),
            requests: Vec::new(),
            final_texts: HashMap::new(),
        }
    }

    fn step(&mut self) {
        let handle = self.rng.usize(..self.handles.len());
        let session = &self.handles[handle];
        match self.rng.u8(..40) {
            0 => session.hear("Go on."),
            1..4 => block_on(session.reset_limits()).unwrap(),
            4 => self.host_exposed = block_on(session.external("page", "text")).is_ok(),
            5 => block_on(session.reopen(TOOLS[self.rng.usize(..6)])).unwrap(),
            6 => self.world.rights_withdrawn.store(self.rng.u8(..3) == 0, SeqCst),
            7..22 => self.new_turn(handle),
            _ if self.requests.is_empty() => {}
            _ => {
                let from = self.requests.len().saturating_sub(3);
                let request = self.rng.usize(from..self.requests.len());
                let decisions = [Decision::decline(), Decision::unavailable(), Decision::approve()];
                let decision = decisions[self.rng.usize(..6).min(2)].clone();
                self.resolve(handle, request, decision, true);
            }
        }
    }

    fn new_turn(&mut self, handle: usize) {
        let exposed = self.host_exposed || self.world.ran().iter().any(|r| r.starts_with("read"));
        let mut calls = Vec::new();
        for _ in 0..self.rng.usize(1..6) {
            self.calls += 1;
            let (id, tool) = (self.calls.to_string(), self.rng.choice(TOOLS).unwrap());
            if tool == "pay" || exposed && matches!(tool, "write" | "visit") {
                self.need_approval.insert(id.clone());
            }
            let arguments = match self.rng.u8(..20) {
                0 => json!({ "text": id, "approved": true }),
                1 => json!({}),
                _ => json!({ "text": id }),
            };
            calls.push(ToolCall::new(id, tool, arguments.to_string()));
        }
        let turn = block_on(self.handles[handle].call_all(&calls));
        self.check(&turn, calls.iter().map(|call| call.id().to_owned()).collect());
    }

    /// With `may_drop`, the future is sometimes dropped while a tool runs.
    fn resolve(&mut self, handle: usize, request: usize, decision: Decision, may_drop: bool) {
        let (request, ids) = self.requests[request].clone();
        let call = request.arguments()["text"].as_str().unwrap().to_owned();
        if self.decided.insert(call.clone()) && decision == Decision::approve() {
            self.approved.insert(call);
        }
        self.world.pause(may_drop && self.rng.u8(..8) == 0);
        let mut future = Box::pin(self.handles[handle].resolve(request.id(), decision));
        let poll = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        drop(future);
        self.world.pause(false);
        // A sink that was dropped finishes in the background.
        while self.has_unfinished_sink() {
            std::thread::yield_now();
        }
        if let Poll::Ready(turn) = poll {
            self.check(&turn.unwrap(), ids);
        }
    }

    fn has_unfinished_sink(&self) -> bool {
        let events = self.world.events();
        let calls = |kind| events.iter().filter(move |e| e.kind() == kind).map(|e| e.call_id());
        calls(EventKind::Unconfirmed)
            .any(|call| !calls(EventKind::Ended).any(|ended| ended == call))
    }

    fn check(&mut self, turn: &Turn, ids: Vec<String>) {
        assert!(turn.outcomes().iter().map(|outcome| outcome.call_id()).eq(&ids));
        let ran = self.ran();
        for outcome in turn.outcomes() {
            let id = outcome.call_id().to_owned();
            match outcome.status() {
                Status::Done => assert!(ran.contains(&id)),
                Status::Failed => {}
                _ => assert!(!ran.contains(&id), "{outcome:?} ran"),
            }
            if outcome.status() == Status::Pending {
                assert!(!self.final_texts.contains_key(&id));
            } else if outcome.reason() != Some(guarded_tools::Reason::OutcomeUnknown)
                || self.final_texts.contains_key(&id)
            {
                let text = self.final_texts.entry(id).or_insert_with(|| outcome.text().to_owned());
                assert_eq!(text, outcome.text(), "a call has one outcome");
            }
        }
        if let Some(request) = turn.approval()
            && self.requests.iter().all(|(known, _)| known != request)
        {
            assert!(self.need_approval.contains(request.arguments()["text"].as_str().unwrap()));
            self.requests.push((request.clone(), ids));
        }
    }

    fn ran(&self) -> Vec<String> {
        self.world.ran().iter().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect()
    }

    fn finish(mut self) -> usize {
        let mut request = 0;
        while request < self.requests.len() {
            self.resolve(0, request, Decision::decline(), false);
            request += 1;
        }
        self.handles.iter().for_each(|handle| assert!(handle.waiting().is_empty()));

        let ran = self.ran();
        assert_eq!(ran.iter().collect::<HashSet<_>>().len(), ran.len(), "something ran twice");
        let asked = ran.iter().filter(|id| self.need_approval.contains(*id));
        assert!(asked.clone().all(|id| self.approved.contains(id)), "a sink ran unapproved");

        let events = self.world.events();
        let ends = events.iter().filter(|event| event.kind() == EventKind::Ended);
        let mut ends: Vec<usize> = ends.map(|event| event.call_id().parse().unwrap()).collect();
        ends.sort();
        assert_eq!(ends, (1..=self.calls).collect::<Vec<_>>(), "each call ends once");
        asked.count()
    }
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "slow")]
fn no_sequence_of_operations_breaks_the_rules() {
    let mut approved_and_run = 0;
    for seed in 0..200 {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        (0..60).for_each(|_| run.step());
        approved_and_run += run.finish();
    }
    assert!(approved_and_run > 500, "only {approved_and_run} approvals were exercised");
}
