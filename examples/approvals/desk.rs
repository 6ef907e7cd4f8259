//! The support desk. All that it knows of requests and decisions is in the stored conversations.
//!
//! A conversation has one question at a time, so each look at a ticket is a conversation of its own.

use std::sync::Arc;
use std::time::Duration;

use guarded_tools::{
    ApprovalRequest, Conversation, Error, ErrorKind, MessageStore, Session, SessionBuilder, Step,
};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::agent::{Inbox, Order, Refunds};
use crate::model::StandIn;
use crate::past::{self, Entry};
use crate::samples::Sample;
use crate::shop::Shop;
use crate::upgrade::Earlier;

/// How long a page waits for a conversation that is under way, before it shows it as it is.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Desk<S> {
    pub shop: Shop,
    pub store: S,
    /// How long a request waits.
    pub ttl: Duration,
    pub earlier: Vec<Earlier>,
    /// Held from checking an amount to paying it, so that the next check sees what is left.
    pub till: Mutex<()>,
}

pub struct Ticket {
    pub order: i64,
    /// The cents that have not been refunded.
    pub left: i64,
    pub waiting: Vec<(Conversation, ApprovalRequest)>,
    pub past: Vec<Entry>,
}

impl Ticket {
    pub fn waiting(&self, id: &str) -> Option<&(Conversation, ApprovalRequest)> {
        self.waiting.iter().find(|(_, request)| request.id() == id)
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.past.iter().find(|entry| entry.decision.id == id)
    }
}

impl<S: MessageStore + Clone> Desk<S> {
    pub async fn ticket(&self, sample: &Sample) -> anyhow::Result<Ticket> {
        let (order, mut waiting, mut past) = (sample.order, Vec::new(), Vec::new());
        for chat in self.conversations(sample).await? {
            let request = question(&chat).await?;
            let entries = past::entries(order, &chat, request.as_ref(), &self.shop).await?;
            // The history is read second, so it knows if the request has just stopped waiting.
            let request = request.filter(|it| entries.iter().all(|old| old.decision.id != it.id()));
            waiting.extend(request.map(|request| (chat, request)));
            past.extend(entries);
        }
        Ok(Ticket { order, left: self.shop.order(order).refundable().await?, waiting, past })
    }

    /// Plays the ticket's first conversation, unless an earlier run has.
    pub async fn seed(&self, sample: &Sample) -> Result<(), Error> {
        self.ask_once(sample, "1", || self.agent(sample, sample.email), sample.refund).await
    }

    /// Plays the conversation of this name until the model has asked for the refund. It goes on
    /// where an earlier run was cut off.
    pub async fn ask_once(
        &self,
        sample: &Sample,
        name: &str,
        agent: impl Fn() -> Refunds,
        refund: &str,
    ) -> Result<(), Error> {
        // Two replicas may both send the task, and the second must not withdraw the request.
        let model = || StandIn::calling("refund", refund);
        let builder = || self.session(agent()).keep_requests().conversation(model());
        let chat = match builder().create(self.store.clone(), id(sample, name)).await {
            Err(error) if error.kind() == ErrorKind::SessionExists => {
                builder().open(self.store.clone(), id(sample, name)).await?
            }
            created => created?,
        };
        let messages = chat.messages().await?;
        if messages.is_empty() {
            let _ = chat.send(sample.task).await?;
        } else if !past::calls(&messages).any(|call| call.tool == "refund" && call.result.is_some())
            && chat.step().await?.is_none()
        {
            let _ = chat.resume().await?;
        }
        Ok(())
    }

    /// Plays a further conversation, in which the customer has written `email`.
    pub async fn play(
        &self,
        sample: &Sample,
        email: &str,
        model: StandIn,
    ) -> Result<Conversation, Error> {
        let mut number = 1_u64;
        loop {
            let builder = self.session(self.agent(sample, email)).conversation(model.clone());
            match builder.create(self.store.clone(), id(sample, &number.to_string())).await {
                Ok(chat) => return chat.send(sample.task).await.map(|_| chat),
                Err(error) if error.kind() == ErrorKind::SessionExists => number += 1,
                Err(error) => return Err(error),
            }
        }
    }

    pub fn agent(&self, sample: &Sample, email: &str) -> Refunds {
        Refunds { order: Arc::new(self.shop.order(sample.order)), inbox: Inbox(email.to_owned()) }
    }

    pub fn session(&self, agent: Refunds) -> SessionBuilder<Refunds> {
        Session::builder(agent).approval_ttl(self.ttl).observer(|it| println!("{}", json!(it)))
    }

    /// A store does not list its conversations. A ticket's are numbered without a gap, or named
    /// after a request from before the upgrade.
    async fn conversations(&self, sample: &Sample) -> Result<Vec<Conversation>, Error> {
        let mut chats = Vec::new();
        for earlier in self.earlier.iter().filter(|it| it.order == sample.order) {
            chats.extend(self.open(sample, &earlier.id).await?);
        }
        for number in 1_u64.. {
            let Some(chat) = self.open(sample, &number.to_string()).await? else { break };
            chats.push(chat);
        }
        Ok(chats)
    }

    async fn open(&self, sample: &Sample, name: &str) -> Result<Option<Conversation>, Error> {
        let builder = self.session(self.agent(sample, sample.email)).conversation(StandIn::DONE);
        match builder.open(self.store.clone(), id(sample, name)).await {
            Err(error) if error.kind() == ErrorKind::SessionNotFound => Ok(None),
            opened => opened.map(Some),
        }
    }
}

/// Without a step, a decision is being carried out, or was cut off by a crash. `resume` waits for
/// the one and tidies up after the other, and never repeats a call.
async fn question(chat: &Conversation) -> Result<Option<ApprovalRequest>, Error> {
    let step = match chat.step().await? {
        None if chat.messages().await?.is_empty() => None,
        None => timeout(PATIENCE, chat.resume()).await.ok().transpose()?,
        step => step,
    };
    let Some(Step::Question(question)) = step else { return Ok(None) };
    Ok(question.requests().first().cloned())
}

fn id(sample: &Sample, name: &str) -> String {
    format!("ticket-{}-{name}", sample.order)
}
