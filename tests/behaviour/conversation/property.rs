//! Random sends, decisions, stops, failures, compactions and reopens. The scripted model refuses
//! any request that breaks its provider's rules.

use std::pin::pin;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fastrand::Rng;
use guarded_tools::{
    Conversation, ConversationBuilder, Decision, Error, ErrorKind, Message, Provider, Question,
    Reason, ScriptedModel, ScriptedTurn, Status, Step, block_on,
};
use serde_json::{Value, json};

use crate::fixture::*;

const SEEDS: u64 = if cfg!(feature = "thorough") { 12 } else { 1 };
const MOVES: usize = 30;
const ROOM: usize = 12_000;

/// Gives every sink's call an argument of its own, so that its effect can be counted.
static CALLS: AtomicU32 = AtomicU32::new(0);

fn turn(rng: &mut Rng) -> ScriptedTurn {
    let text = "word ".repeat(rng.choice([0, 1, 20, 300]).unwrap());
    let calls = match rng.u8(..20) {
        0 => return ScriptedTurn::fail(ErrorKind::Overloaded),
        1 => return ScriptedTurn::fail(ErrorKind::ReplyCutOff),
        2 => return ScriptedTurn::pause("So far. "),
        3..10 => 0,
        _ => rng.usize(1..4),
    };
    (0..calls).fold(say(&text), |turn, _| {
        let own = CALLS.fetch_add(1, SeqCst).to_string();
        match rng.u8(..12) {
            0..4 => turn.and_call("note", json!({ "text": own })),
            4..7 => turn.and_call("pay", json!({ "to": own })),
            7 => turn.and_call("inbox", json!({ "bytes": rng.choice([0, 20_000]) })),
            8 => turn.and_call("handbook", json!({ "bytes": rng.usize(..3000) })),
            9 => turn.and_call("photos", json!({ "count": 2 })),
            10 => turn.and_call("pay", json!({})),
            _ => turn.and_call("no such tool", json!({})),
        }
    })
}

fn model(provider: Provider, name: &str, seed: u64) -> ScriptedModel {
    let rng = Mutex::new(Rng::with_seed(seed));
    ScriptedModel::new(provider).named(name).reasoning().otherwise(move |request| match request {
        _ if size(request) > ROOM => ScriptedTurn::fail(ErrorKind::ContextOverflow),
        _ if is_for_a_summary(request) => say("Much happened."),
        _ => turn(&mut rng.lock().unwrap()),
    })
}

struct Play {
    rng: Rng,
    desk: Desk,
    /// Every question so far, since a stale one may be decided too.
    questions: Vec<Question>,
    /// Each text, and whether the store confirmed it.
    said: Vec<(String, bool)>,
}

impl Play {
    fn builder(&mut self) -> ConversationBuilder<Clerk> {
        let session = match self.rng.u8(..8) {
            0 => self.desk.session().keep_requests(),
            1 => self.desk.session().approval_ttl(Duration::ZERO),
            2 => self.desk.session().approver(async |_| Decision::approve()),
            _ => self.desk.session(),
        };
        self.desk.on(session).max_requests(6).compact_at(self.rng.choice([2000, 100_000]).unwrap())
    }

    async fn act(&mut self, chat: &Conversation) -> Result<Step, Error> {
        let kind = self.rng.u8(..10);
        if let (5.., Some(latest)) = (kind, self.questions.len().checked_sub(1)) {
            let question =
                &self.questions[if kind == 5 { self.rng.usize(..=latest) } else { latest }];
            let decision =
                if self.rng.u8(..3) == 0 { question.decline() } else { question.approve() };
            return chat.decide(question.id(), decision).await;
        } else if kind == 0 {
            return chat.resume().await;
        }
        let text = format!("text {}", self.said.len());
        self.said.push((text.clone(), false));
        let step = match kind {
            1 => chat.send_external("customer", &text).await,
            _ => chat.send(&text).await,
        };
        let is_stored = !step.as_ref().is_err_and(|it| it.kind() == ErrorKind::StoreUnavailable);
        self.said.last_mut().unwrap().1 = is_stored;
        step
    }

    fn play(&mut self, provider: Provider) {
        if self.rng.u8(..8) == 0 {
            let other =
                if self.rng.bool() { provider } else { self.rng.choice(PROVIDERS).unwrap() };
            self.desk.model = model(other, self.rng.choice(["a", "b"]).unwrap(), self.rng.u64(..));
        }
        let (store, world) = (Arc::new(Flaky::new(&self.desk.store)), Arc::clone(&self.desk.world));
        let chat = done(self.builder().open(Arc::clone(&store), "chat"));
        let (trouble, gate) =
            (self.rng.u8(..10), [&world.sinks, &world.replies][self.rng.usize(..2)]);
        let fails = (self.rng.usize(..6), self.rng.bool());
        *store.fails.lock().unwrap() = (trouble < 2).then_some(fails);
        gate.shut((2..5).contains(&trouble));
        let step = {
            let mut act = pin!(self.act(&chat));
            match act.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(step) => Some(step),
                Poll::Pending if trouble == 2 || trouble == 3 => None,
                Poll::Pending => {
                    if trouble == 4 {
                        done(chat.stop());
                    }
                    gate.shut(false);
                    Some(block_on(act))
                }
            }
        };
        gate.shut(false);
        *store.fails.lock().unwrap() = None;
        // This takes along what the value could not save.
        done(chat.usage());
        if trouble == 5 {
            done(chat.stop());
        }
        match step {
            Some(Ok(Step::Question(question))) => self.questions.push(question),
            Some(Err(error)) => {
                use ErrorKind::*;
                let expected = [Overloaded, ReplyCutOff, AlreadyDecided, StoreUnavailable];
                assert!(expected.contains(&error.kind()), "{error:?}");
            }
            _ => {}
        }
    }

    fn check(&self) {
        let chat = self.desk.open();
        done(chat.stop());
        let _ = done(chat.resume());
        let messages = done(chat.messages());
        let _ = done(chat.resume());
        assert_eq!(messages, done(self.desk.open().messages()), "a second repair changed it");

        let (mut effects, mut texts) = (self.desk.effects(), Vec::new());
        for message in messages {
            match message {
                Message::User { text, .. } | Message::External { text, .. } => texts.push(text),
                Message::Model { calls, .. } => calls.iter().for_each(|call| {
                    let result = call.result.as_ref().expect("each call has a result");
                    let arguments: Value = call.arguments.parse().unwrap();
                    let Some(own) = arguments["text"].as_str().or(arguments["to"].as_str()) else {
                        return;
                    };
                    let ran = effects.extract_if(.., |it| it.ends_with(&format!(" {own}"))).count();
                    let is_unknown = result.reason == Some(Reason::OutcomeUnknown) && ran < 2;
                    assert!(
                        is_unknown || ran == usize::from(result.status == Status::Done),
                        "{ran}: {call:?}"
                    );
                    let is_approved = call
                        .decisions
                        .iter()
                        .any(|it| it.verdict == guarded_tools::MessageVerdict::Approved);
                    assert!(call.tool != "pay" || ran == 0 || is_approved, "{call:?}");
                }),
                _ => {}
            }
        }
        assert!(effects.is_empty(), "no call accounts for {effects:?}");
        let kept = self.said.iter().filter(|(text, is_stored)| *is_stored || texts.contains(text));
        assert_eq!(kept.map(|(text, _)| text.clone()).collect::<Vec<_>>(), texts);
    }
}

#[test]
fn the_history_stays_valid_and_true() {
    for (provider, number) in PROVIDERS.into_iter().zip(0..) {
        for seed in (0..SEEDS).map(|seed| number * 1000 + seed) {
            println!("{provider:?}, seed {seed}");
            let (rng, desk) = (Rng::with_seed(seed), Desk::with(model(provider, "a", seed)));
            let mut play = Play { rng, desk, questions: Vec::new(), said: Vec::new() };
            (0..MOVES).for_each(|_| play.play(provider));
            play.check();
        }
    }
}
