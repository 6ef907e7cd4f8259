//! The history as the search for evidence reads it.

use super::entry::{Ended, Entry, Text};
use super::log::History;
use crate::approval::Verdict;
use crate::session::state::Settled;
use crate::{HistoryText, Reason, ToolCall};

impl History {
    /// All that the model had heard by its last turn, and that turn. A summary is left out, since
    /// the log still has what it stands for.
    ///
    /// In a conversation that a tool has started, the system text and the messages are a model's.
    pub fn texts(&self, system: &str, is_hosts: bool) -> Vec<HistoryText<'static>> {
        let entries: Vec<_> = self.in_order().collect();
        let last_turn = entries.iter().rposition(|entry| matches!(entry, Entry::Turn(_)));
        let mut texts = Vec::from_iter(is_hosts.then(|| HistoryText::system(system.to_owned())));
        let mut calls: &[ToolCall] = &[];
        for entry in &entries[..last_turn.map_or(0, |last| last + 1)] {
            match entry {
                Entry::Text(Text { source, text, .. }) => texts.push(match source {
                    Some(source) => HistoryText::external(source.clone(), text.clone()),
                    None if is_hosts => HistoryText::user(text.clone()),
                    None => HistoryText::model(text.clone()),
                }),
                Entry::Turn(turn) => {
                    calls = &turn.calls;
                    texts.push(HistoryText::model(turn.raw_text.clone()));
                    texts.extend(
                        calls.iter().map(|it| HistoryText::call(it.arguments().to_owned())),
                    );
                }
                Entry::Results(ended) => {
                    texts.extend(ended.iter().flat_map(decisions));
                    let ran = calls.iter().zip(ended).filter(|(_, ended)| !is_declined(ended));
                    texts.extend(ran.map(|(call, Ended { result, .. })| {
                        let (tool, arguments) =
                            (call.name().to_owned(), call.arguments().to_owned());
                        HistoryText::output(tool, arguments, result.text.clone())
                    }));
                }
                Entry::Heard | Entry::Compaction(_) => {}
            }
        }
        texts
    }
}

/// The result of a declined call only repeats the person's remark.
fn is_declined(ended: &Ended) -> bool {
    ended.result.reason == Some(Reason::UserDeclined)
}

/// What people wrote about a call. The model reads it in the result, but no tool wrote it.
fn decisions(ended: &Ended) -> impl Iterator<Item = HistoryText<'static>> {
    let answers = ended.requests.iter().filter_map(Settled::answer);
    answers.filter(|answer| answer.verdict != Verdict::Unavailable).flat_map(|answer| {
        let edit =
            if let Verdict::Edit(edit) = &answer.verdict { Some(edit.clone()) } else { None };
        answer.message.clone().into_iter().chain(edit).map(HistoryText::decision)
    })
}
