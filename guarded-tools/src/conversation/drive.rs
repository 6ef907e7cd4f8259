//! The loop: do what the state says, store what came of it, and repeat until there is a step.

use std::sync::Arc;
use std::time::Duration;

use super::history::describe;
use super::lease::Lease;
use super::request::{Asked, Product};
use super::rules::{Change, Decidable, Next, history_full};
use super::shared::Shared;
use super::span::invoke_agent;
use super::step::Step;
use crate::session::state::TurnSnapshot;
use crate::session::turn::{drive, logged};
use crate::sys::{Timer, clock, lock, race};
use crate::text::shorten;
use crate::{Decision, Error, ErrorKind, Reply, Turn};

/// The pauses between looks at a conversation that another drives.
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// What the host asks for.
pub(super) enum Command<'a> {
    Say { source: Option<&'a str>, text: &'a str },
    Decide { id: &'a str, decision: Decision },
    Resume,
}

struct Run<'a> {
    shared: &'a Shared,
    lease: Lease,
    /// The length of the log, and the count of interrupts, at the last change.
    entries: u64,
    interrupts: u64,
    /// Since the model's last turn.
    compactions: usize,
    pause: Duration,
    /// Until when it waits for a sink that an earlier driver left running. Set at the first wait.
    patience_ms: Option<u64>,
}

pub(super) async fn run(shared: &Shared, command: Command<'_>) -> Result<Step, Error> {
    let mut run = Run {
        shared,
        lease: Lease::new(shared.guard()),
        entries: 0,
        interrupts: 0,
        compactions: 0,
        pause: FIRST_PAUSE,
        patience_ms: None,
    };
    // The box keeps callers' futures small, and lets a tool hold a conversation of its own.
    let step =
        invoke_agent(shared.guard(), &*shared.model, Box::pin(run.until_step(command))).await;
    if step.as_ref().is_err_and(|error| error.kind() != ErrorKind::StoreUnavailable) {
        run.lease.release().await;
    }
    step
}

impl Run<'_> {
    async fn until_step(&mut self, command: Command<'_>) -> Result<Step, Error> {
        let guard = self.shared.guard();
        if guard.state.id().is_some() {
            // A log that cannot be read stops the command before it has changed or run anything.
            self.shared.read_log().await?;
        }
        let mut next = match command {
            Command::Say { source, text } => self.say(source, text).await?,
            Command::Decide { id, decision } => self.decide(id, decision).await?,
            Command::Resume => self.advance().await?,
        };
        loop {
            next = match next {
                Next::Wait => {
                    self.wait().await;
                    self.advance().await?
                }
                Next::AskModel => self.ask_model().await?,
                Next::Run(turn, entry) => {
                    let ran = self.lease.during(logged::run(guard, turn, entry.calls())).await;
                    self.ran(turn, ran).await?
                }
                Next::AskAnew(record, index) => {
                    let turn = record.snapshot;
                    let ran = self.lease.during(logged::ask_anew(guard, *record, index)).await;
                    self.ran(turn, ran).await?
                }
                Next::Resolve(_) => unreachable!("`decide` has carried the decision out"),
                Next::Rest(rest) => return self.shared.step(rest, self.entries).await,
            };
        }
    }

    async fn say(&mut self, source: Option<&str>, text: &str) -> Result<Next, Error> {
        if let Some(source) = source {
            self.expose_ancestors(shorten(source)).await?;
        }
        let (source, text) = (source.map(str::to_owned), text.to_owned());
        let said = self.change(move |change, me| {
            change.say(source.as_deref(), &text).then(|| change.advance(me, true))
        });
        said.await?.ok_or_else(history_full)
    }

    async fn decide(&mut self, id: &str, decision: Decision) -> Result<Next, Error> {
        let settled = loop {
            let own = id.to_owned();
            match self.change(move |change, me| change.decide(me, &own)).await? {
                Decidable::Yes(Next::Wait) => self.wait().await,
                Decidable::Yes(Next::Resolve(turn)) => {
                    let resolved = drive::resolve(self.shared.guard(), id, decision);
                    let ran = self.lease.during(resolved).await?;
                    return self.ran(turn, ran).await;
                }
                Decidable::Yes(next) => return Ok(next),
                Decidable::No(settled) => break settled,
            }
        };
        if settled.is_none() {
            self.shared.catch_up(self.entries).await?;
        }
        let settled = settled.or_else(|| lock(&self.shared.history).settled(id).cloned());
        Err(match settled.as_ref().map(describe) {
            Some(what) => {
                Error::new(ErrorKind::AlreadyDecided, format!("the question is settled: {what}"))
            }
            None => {
                Error::new(ErrorKind::UnknownApproval, "this conversation has no such question")
            }
        })
    }

    async fn advance(&mut self) -> Result<Next, Error> {
        let is_patient = self.patience_ms.is_none_or(|until| clock::now() < until);
        self.change(move |change, me| change.advance(me, is_patient)).await
    }

    async fn wait(&mut self) {
        self.patience_ms.get_or_insert_with(|| clock::after(self.shared.guard().settings.timeout));
        Timer::new(self.pause).await;
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
    }

    async fn ask_model(&mut self) -> Result<Next, Error> {
        let (shared, entries, compactions) = (self.shared, self.entries, self.compactions);
        let stopped = async {
            shared.guard().interrupted(self.interrupts).await;
            None
        };
        let asked = async {
            Some(
                async {
                    shared.catch_up(entries).await?;
                    shared.ask(compactions).await
                }
                .await,
            )
        };
        let Some(asked) = self.lease.during(race(stopped, asked)).await else {
            return self.advance().await;
        };
        let Asked { product, usage, is_external } = asked?;
        if is_external {
            self.expose_ancestors(Reply::SOURCE.to_owned()).await?;
        }
        match product {
            Product::Turn(turn) => {
                self.compactions = 0;
                self.change(move |change, me| change.reply(me, &turn, usage, is_external)).await
            }
            Product::Compaction(make) => {
                self.compactions += 1;
                self.change(move |change, me| change.compact(me, usage, is_external, &make)).await
            }
        }
    }

    async fn ran(&mut self, turn: TurnSnapshot, ran: Turn) -> Result<Next, Error> {
        let results: Arc<[_]> = ran.outcomes.into_iter().map(|outcome| *outcome.result).collect();
        self.lease.unsaved = Some((turn, Arc::clone(&results)));
        let next = self.change(move |change, me| change.ran(me, turn, &results)).await?;
        self.lease.unsaved = None;
        Ok(next)
    }

    /// The sessions above a sub-agent learn of external data before its own history has it.
    async fn expose_ancestors(&self, source: String) -> Result<(), Error> {
        let guard = self.shared.guard();
        if guard.parent().is_some() {
            guard.expose(source).await?;
        }
        Ok(())
    }

    /// `change` also gets this driver's id.
    async fn change<T: Send + 'static>(
        &mut self,
        change: impl Fn(&mut Change, u128) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let me = self.lease.id;
        self.interrupts = self.shared.guard().state.interrupts().count();
        self.lease.may_be_held = true;
        let changed = self.shared.change(move |it| (change(it, me), it.is_driver(me))).await?;
        let value;
        ((value, self.lease.may_be_held), self.entries) = changed;
        Ok(value)
    }
}
