//! The requests that no longer wait, as a conversation's history tells of them.

use guarded_tools::MessageVerdict::{Approved, Declined, Expired};
use guarded_tools::{ApprovalRequest, Conversation, Message, MessageCall, MessageDecision, Reason};

use crate::agent::RefundInput;
use crate::shop::{NOT_COVERED, Shop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Paid,
    Declined,
    /// It can be asked again.
    Expired,
    /// It expired, and was asked again.
    Renewed,
    /// It expired, and the guard refused to ask again.
    NotRenewed,
    Withdrawn,
    /// It was approved, but another replica had just paid from the same order.
    NotCovered,
    /// It was approved, but a last check kept it from starting.
    Refused,
    Unknown,
    /// The outcome is unknown, and the operator has looked into it.
    Dismissed,
}

pub struct Entry {
    pub order: i64,
    pub chat: Conversation,
    pub key: String,
    pub asked: RefundInput,
    /// The model's amount, or the operator's in its place.
    pub cents: i64,
    pub decision: MessageDecision,
    pub ending: Ending,
}

/// `question` is the request of the conversation's current step.
pub async fn entries(
    order: i64,
    chat: &Conversation,
    question: Option<&ApprovalRequest>,
    shop: &Shop,
) -> anyhow::Result<Vec<Entry>> {
    let (messages, mut entries) = (chat.messages().await?, Vec::new());
    // The user speaks a second time only to say that they have checked.
    let is_checked = messages.iter().skip(1).any(|it| matches!(it, Message::User { .. }));
    for call in calls(&messages) {
        let key = call.idempotency_key.clone().unwrap_or_default();
        for decision in &call.decisions {
            let is_last = call.decisions.last() == Some(decision);
            let ending = match decision.verdict {
                Approved => match of_approved(call) {
                    Ending::Unknown if shop.has_paid(&key).await? => Ending::Paid,
                    Ending::Unknown if is_checked => Ending::Dismissed,
                    ending => ending,
                },
                Declined => Ending::Declined,
                Expired if question.is_some_and(|it| it.id() == decision.id) => Ending::Expired,
                Expired if is_last && call.result.is_some() => Ending::NotRenewed,
                Expired => Ending::Renewed,
                _ => Ending::Withdrawn,
            };
            let asked: RefundInput = serde_json::from_str(&call.raw_arguments)?;
            let edit = decision.raw_edit.as_deref().map(serde_json::from_str).transpose()?;
            let cents = edit.map_or(asked.cents, |edit: RefundInput| edit.cents);
            let (chat, key, decision) = (chat.clone(), key.clone(), decision.clone());
            entries.push(Entry { order, chat, key, asked, cents, decision, ending });
        }
    }
    Ok(entries)
}

pub fn calls(messages: &[Message]) -> impl Iterator<Item = &MessageCall> {
    messages.iter().flat_map(|message| match message {
        Message::Model { calls, .. } => &calls[..],
        _ => &[],
    })
}

fn of_approved(call: &MessageCall) -> Ending {
    let Some(result) = &call.result else { return Ending::Unknown };
    match result.reason {
        None => Ending::Paid,
        Some(Reason::ToolFailed) if result.text.contains(NOT_COVERED) => Ending::NotCovered,
        Some(Reason::OutcomeUnknown | Reason::TimedOut | Reason::ToolFailed) => Ending::Unknown,
        Some(_) => Ending::Refused,
    }
}
