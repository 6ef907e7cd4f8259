//! What the user asked, and what the model said with its calls.

use super::excerpt::quote;
use super::history::{HistoryText, Role};

/// These count characters.
const MAX_USER_REQUEST: usize = 280;
const MAX_MODEL_TEXT: usize = 200;
/// A message this short, such as "Yes please, go ahead and do that", may need the one before it.
const SHORT_MESSAGE: usize = 48;
/// An earlier message this short, such as "go on", is not the task either.
const SHORT_TASK: usize = 24;

pub(super) fn user_request(history: &[HistoryText]) -> Option<String> {
    let mut messages = history.iter().rev().filter(|text| text.role == Role::User);
    let last = quote(&messages.next()?.text, MAX_USER_REQUEST);
    Some(match messages.find(|text| last.len() < SHORT_MESSAGE && text.text.len() >= SHORT_TASK) {
        Some(earlier) => format!("{} [Then:] {last}", quote(&earlier.text, MAX_USER_REQUEST)),
        None => last,
    })
}

pub(super) fn model_text(history: &[HistoryText]) -> Option<String> {
    let last = history.iter().rfind(|text| text.role != Role::Call)?;
    let text = (last.role == Role::Model).then(|| quote(&last.text, MAX_MODEL_TEXT));
    text.filter(|text| !text.is_empty())
}
